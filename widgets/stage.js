// Draws the frames that stage.py sends. Users' text only ever goes through textContent.

const STILL_AFTER = 1500; // ms of rest before the picture is kept for a saved notebook
const page = (globalThis.cssnbPanels ??= {}); // Vega is sent once a page, not once a panel

function element(tag, className, text, ...children) {
  const node = Object.assign(document.createElement(tag), { className, textContent: text });
  node.append(...children);
  return node;
}

function save(name, blob) {
  const link = Object.assign(element("a", ""), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function table([head, ...rows]) {
  const row = (cells, tag) => element("tr", "", "", ...cells.map((c) => element(tag, "", c)));
  return element("table", "", "", row(head, "th"), ...rows.map((cells) => row(cells, "td")));
}

function keyEntry([words, color]) {
  const [first, ...rest] = words.split(" ");
  const symbol = element("b", "", first);
  symbol.style.color = color;
  return element("span", "", "", symbol, ` ${rest.join(" ")}`);
}

// ipywidgets gives a slider's handle no name, and JupyterLab would take the arrow keys.
function labelControls(panel) {
  panel.setAttribute("data-lm-suppress-shortcuts", "true");
  for (const handle of panel.querySelectorAll(".noUi-handle")) {
    const slider = handle.closest(".widget-slider");
    const label = slider.querySelector(".widget-label");
    const tip = label.title; // ipywidgets writes "null" for none
    handle.setAttribute("aria-label", tip && tip !== "null" ? tip : label.textContent);
    handle.setAttribute("aria-valuetext", slider.querySelector(".widget-readout").textContent);
  }
  panel.querySelectorAll(".widget-play button").forEach((button, i) => {
    button.setAttribute("aria-label", ["Play or pause", "Stop", "Repeat"][i]);
  });
}

// A click on a tie or an actor, or the drag of an actor, in the units of the chart's data.
function watchPointer(view, tell) {
  const datum = (item) => item?.datum ?? {};
  view.addEventListener("click", (_, item) => {
    const { i, j, k } = datum(item);
    if (i !== undefined || j !== undefined) tell({ action: "click", i, j, k });
  });
  view.addEventListener("pointerdown", (down, item) => {
    const { i, x, y } = datum(item);
    if (i === undefined || x === undefined) return;
    const moved = (axis, from, by) => view.scale(axis).invert(view.scale(axis)(from) + by);
    const held = new AbortController();
    const drag = ({ clientX, clientY }) => {
      const [dx, dy] = [clientX - down.clientX, clientY - down.clientY];
      tell({ action: "drag", i, x: moved("x", x, dx), y: moved("y", y, dy) });
    };
    addEventListener("pointermove", drag, { signal: held.signal });
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, () => held.abort(), { signal: held.signal });
    }
  });
}

function render({ model, el }) {
  const facts = element("div", "cssnb-facts");
  const figures = element("div", "cssnb-figures");
  const status = element("div", "cssnb-status", "Waiting for the kernel…");
  const code = element("pre", "");
  const hideStill = element("style", "");
  const key = element("div", "cssnb-key");
  const details = element("details", "", "", element("summary", "", "Code"));
  const [png, svg] = ["Save PNG", "Save SVG"].map((words) => element("button", "", words));
  png.onclick = async () => (await picture(3)).toBlob((blob) => save("panel.png", blob));
  svg.onclick = async () => {
    for (const [name, view] of views()) save(`${name}.svg`, new Blob([await view.toSVG()]));
  };
  status.setAttribute("role", "status");
  const foot = element("div", "cssnb-foot", "", details, key, png, svg, code);
  el.append(hideStill, facts, figures, status, foot);

  const slots = new Map(); // by figure: its node, its Vega view, and the changes not yet drawn
  const views = () => [...slots].filter(([, s]) => s.view).map(([name, s]) => [name, s.view]);
  let newest, resting, greeted;

  function showStatus({ state, text, notes }) {
    el.dataset.state = state;
    const folded = (note) => element("details", "cssnb-note", "", element("summary", "", note));
    status.replaceChildren(text, ...notes.map(folded));
  }

  async function draw(name, slot) {
    const { spec, datasets, table: rows } = slot.todo;
    slot.todo = {};
    if (rows) {
      slot.node.replaceChildren(table(rows));
    } else if (spec) {
      // The new chart is drawn off the page, and takes the old one's place when it is ready.
      const node = element("div", "");
      const options = { mode: "vega-lite", actions: false, renderer: "canvas", defaultStyle: false };
      const { view } = await (await page.vega).vegaEmbed(node, { ...spec, datasets }, options);
      watchPointer(view, (event) => model.send({ type: "pointer", figure: name, ...event }));
      slot.view?.finalize();
      slot.view = slot.node.view = view;
      slot.node.replaceChildren(node);
    } else if (Object.keys(datasets ?? {}).length) {
      for (const [key, values] of Object.entries(datasets)) slot.view.data(key, values);
      await slot.view.runAsync();
    }
  }

  // Frames that arrive while one is being drawn are merged, so the picture never lags behind.
  async function paint() {
    figures.ariaBusy = "true";
    try {
      while (newest) {
        const frame = newest;
        newest = null;
        await Promise.all([...slots].map(([name, slot]) => draw(name, slot)));
        const tile = ([label, value]) =>
          element("div", "", "", element("small", "", label), element("div", "cssnb-value", value));
        facts.replaceChildren(...frame.facts.map(tile));
        key.replaceChildren(...frame.key.map(keyEntry));
        if (code.textContent !== frame.code) code.textContent = frame.code;
        await new Promise(requestAnimationFrame);
        el.dispatchEvent(new CustomEvent("cssnb:painted", { bubbles: true, detail: frame.status }));
      }
    } catch (error) {
      showStatus({ state: "error", text: `A chart could not be drawn: ${error}`, notes: [] });
    }
    figures.ariaBusy = "false";
    clearTimeout(resting);
    resting = setTimeout(sendStill, STILL_AFTER);
  }

  // All the charts on one canvas, as they stand on the page.
  async function picture(scale) {
    const box = figures.getBoundingClientRect();
    const size = { width: box.width * scale, height: box.height * scale };
    const canvas = Object.assign(element("canvas", ""), size);
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
    pen.fillRect(0, 0, size.width, size.height);
    const placed = views().map(([, view]) => [view, view.container().getBoundingClientRect()]);
    for (const [view, { x, y }] of placed) {
      const at = [x - box.x, y - box.y].map((pixels) => Math.round(pixels * scale));
      pen.drawImage(await view.toCanvas(scale), ...at);
    }
    return canvas;
  }

  async function sendStill() {
    if (!figures.offsetWidth || !views().length) return;
    model.send({ type: "still", png: (await picture(1)).toDataURL().split(",")[1] });
  }

  function receiveFrame(frame) {
    if (!page.vega) page.vega = new Promise((resolve) => (page.loaded = resolve));
    if (page.loaded && !greeted) model.send({ type: "vega" });
    // Until its own greeting is answered, a second view of a panel hears changes it cannot use.
    greeted ||= frame.figures.every(([, change]) => change.spec || change.table);
    if (!greeted) return;
    const names = frame.figures.map(([name]) => name);
    for (const [name, slot] of slots) {
      if (!names.includes(name)) slots.delete(name) && slot.view?.finalize();
    }
    for (const [name, change] of frame.figures) {
      if (!slots.has(name)) slots.set(name, { node: element("div", "cssnb-figure"), todo: {} });
      const slot = slots.get(name);
      const earlier = change.spec ? {} : slot.todo.datasets;
      slot.node.dataset.name = name;
      slot.todo = { ...slot.todo, ...change, datasets: { ...earlier, ...change.datasets } };
    }
    if (String(names) !== String([...figures.children].map((node) => node.dataset.name))) {
      figures.replaceChildren(...names.map((name) => slots.get(name).node));
    }
    // Only once: a changed style sheet has the browser restyle all of JupyterLab.
    hideStill.textContent ||= `.cssnb-still-${frame.id} { display: none; }`;
    showStatus(frame.status);
    newest = frame;
    if (figures.ariaBusy !== "true") paint();
  }

  function receive(message, buffers) {
    if (message.type === "frame") receiveFrame(message);
    if (message.type === "status") showStatus(message.status);
    if (message.type === "download" && page.saved !== message) {
      page.saved = message;
      save(message.name, new Blob(buffers));
    }
    if (message.type === "vega" && page.loaded) {
      page.loaded(import(URL.createObjectURL(new Blob(buffers, { type: "text/javascript" }))));
      page.loaded = null;
    }
  }

  // The controls are drawn in their own time, and the stage joins them later still.
  const redrawn = new MutationObserver(() => el.isConnected && labelControls(el.parentElement));
  const placed = new ResizeObserver(() => {
    if (!el.previousElementSibling) return;
    labelControls(el.parentElement);
    redrawn.observe(el.previousElementSibling, { childList: true, subtree: true });
  });
  placed.observe(el);
  model.on("msg:custom", receive);
  model.send({ type: "hello" });
  return () => {
    placed.disconnect();
    redrawn.disconnect();
    model.off("msg:custom", receive);
    clearTimeout(resting);
    for (const [, view] of views()) view.finalize();
  };
}

export default { render };
