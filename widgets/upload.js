// Sends the chosen files in pieces: a Jupyter server drops any message above 10 MB.

const PIECE = 2 ** 20;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  const label = document.createElement("label");
  input.multiple = model.get("multiple");
  label.append(model.get("description"), input);
  el.append(label);
  // Choosing the same file again, after mending it, must count as a change.
  input.onclick = () => (input.value = "");
  input.onchange = async () => {
    const files = [...input.files];
    const size = files.reduce((sum, file) => sum + file.size, 0);
    for (const [number, file] of size <= model.get("limit") ? files.entries() : []) {
      for (let start = 0; start < file.size; start += PIECE) {
        model.send({ number }, undefined, [await file.slice(start, start + PIECE).arrayBuffer()]);
      }
    }
    model.send({ names: files.map((file) => file.name), size });
  };
  model.on("change:empty", () => model.get("empty") && (input.value = ""));
}

export default { render };
