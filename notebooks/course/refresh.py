"""Run notebooks and save them with still pictures: ``python -m cssnb.course.refresh [FILE ...]``.

With no file named, it refreshes those in ./notebooks. A notebook that fails is left as it was.
"""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
#: What a kernel says on stderr only when it is cold or slow.
PASSING = ("cssnb is compiling", "Sampling")


def lasting(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """A cell's outputs without the compile notice and progress bars."""
    kept = []
    for output in outputs:
        if output.get("name") == "stderr":
            lines = output.text.splitlines()
            output.text = "\n".join(x for x in lines if x.strip() and not x.startswith(PASSING))
        if output.get("text") != "":
            kept.append(output)
    return kept


def client(notebook: NotebookNode, folder: Path) -> NotebookClient:
    """A runner for the notebook, in a kernel that works in ``folder``."""
    return NotebookClient(
        notebook,
        kernel_name="python3",
        store_widget_state=False,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    )


def refresh(path: Path) -> None:
    """Run one notebook from top to bottom, and save its outputs."""
    notebook = nbformat.read(path, 4)
    client(notebook, path.parent).execute(env=os.environ | {"CSSNB_STILLS": "1"})
    notebook.metadata = METADATA
    for cell in notebook.cells:
        cell.metadata = {"tags": tags} if (tags := cell.metadata.get("tags")) else {}
        if cell.cell_type == "code":
            cell.outputs = lasting(cell.outputs)
    nbformat.write(notebook, path)


def main(names: list[str]) -> None:
    """Refresh each notebook, and exit with an error if any failed."""
    paths = list(map(Path, names)) or sorted(Path("notebooks").glob("*.ipynb"))
    if not paths:
        sys.exit("There is no notebooks folder here. Name the notebooks to refresh.")
    failed = []
    for path in paths:
        try:
            refresh(path)
            print(f"{path}: {path.stat().st_size / 1000:.0f} kB", flush=True)
        except (CellExecutionError, OSError) as error:
            print(f"{path}: {error}", file=sys.stderr)
            failed.append(str(path))
    if failed:
        sys.exit(f"Not refreshed: {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
