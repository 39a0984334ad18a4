"""Adapts TiGrIS as an external planner, for `--planner-command spillway-tigris`.

The adapter asks TiGrIS to compile the model file for the platform's pools. It then turns the
stages, chains and tiles of TiGrIS's plan into a spillway schedule.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

KNOWN_SCHEMAS = range(5, 11)
KNOWN_INSPECTION = 1
ROWS_AND_COLUMNS = 3
LINE_BUFFERED = 1
# These operators only change a layout or are folded, so they may have no counterpart in spillway.
MAY_BE_LEFT_OUT = {"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Relu", "Relu6"}


class Untranslatable(Exception):
    pass


@dataclass
class Unit:
    """A TiGrIS stage, or a chain of stages, which becomes one stage of the schedule."""

    head: Json
    operators: list[Json] = field(default_factory=list)


def call_tigris(*words: str) -> str:
    command = [sys.executable, "-c", "from tigris.cli import main; main()", *words]
    done = subprocess.run(command, capture_output=True, text=True)
    if "No module named 'tigris'" in done.stderr:
        raise Untranslatable("TiGrIS is not installed: pip install tigris-ml")
    if done.returncode != 0:
        lines = done.stdout.splitlines() + done.stderr.splitlines()
        causes = [line for line in lines if line.startswith("does not fit")] + lines[-1:]
        raise Untranslatable("TiGrIS says: " + "; ".join(causes))
    return done.stdout


def compile_model(graph: Json) -> Json:
    path = graph["model_file"]
    if path is None or not path.lower().endswith((".onnx", ".tflite")):
        raise Untranslatable("TiGrIS needs the model as an ONNX or TFLite file")
    if any(graph["options"].get(key) for key in ("compress", "stream_input", "fast_io")):
        raise Untranslatable("--fast-io, -c lz4 and --stream-input are not passed on to TiGrIS")
    pools = graph["platform"]["pools"]
    words = [f"--mem={pools[name]['size_bytes']}" for name in ("fast", "slow") if name in pools]
    if path.lower().endswith(".onnx"):
        for tensor in graph["tensors"]:
            if tensor["name"] in graph["inputs"]:
                words.append(
                    f"--input-shape={tensor['name']}:{'x'.join(map(str, tensor['shape']))}"
                )
    with tempfile.TemporaryDirectory() as folder:
        call_tigris("compile", "--keep-names", f"--output={folder}/plan.tgrs", *words, "--", path)
        inspection: Json = json.loads(call_tigris("inspect", "--json", f"{folder}/plan.tgrs"))
    return inspection


def plan_in(inspection: Json) -> Json:
    if inspection.get("inspection_version") != KNOWN_INSPECTION:
        raise Untranslatable(
            f"this adapter reads TiGrIS's inspections of version {KNOWN_INSPECTION}"
        )
    plan: Json = inspection["plan"]
    if plan["version"] not in KNOWN_SCHEMAS:
        raise Untranslatable(
            f"TiGrIS's plan has schema {plan['version']}, and this adapter knows "
            f"{KNOWN_SCHEMAS[0]} to {KNOWN_SCHEMAS[-1]}"
        )
    return plan


def counterparts(plan: Json, graph: Json) -> dict[int, Json]:
    """Matches each TiGrIS operator to spillway's, by its output's name or else by its own name."""
    by_output = {op["outputs"][0]: op for op in graph["operators"]}
    by_name = {op["name"]: op for op in graph["operators"]}
    sizes = {tensor["name"]: tensor["bytes"] for tensor in graph["tensors"]}
    found = {}
    for index, theirs in enumerate(plan["ops"]):
        output = plan["tensors"][theirs["outputs"][0]]
        # TiGrIS's TFLite reader appends "_float" to some tensors' names.
        name = output["name"] if output["name"] in by_output else output["name"].rsplit("_float")[0]
        ours = by_output.get(name) or by_name.get(theirs["name"])
        if ours is None and theirs["type"] not in MAY_BE_LEFT_OUT:
            raise Untranslatable(f"TiGrIS's operator '{theirs['name']}' is none of spillway's")
        if ours is not None and sizes[ours["outputs"][0]] != output["size_bytes"]:
            raise Untranslatable(f"TiGrIS and spillway differ on the size of '{output['name']}'")
        if ours is not None:
            found[index] = ours
    return found


def units_of(plan: Json, graph: Json) -> list[Unit]:
    ours = counterparts(plan, graph)
    units: list[Unit] = []
    places: dict[str, int] = {}
    for index, stage in enumerate(plan["stages"]):
        if stage["chain_id"] in (None, index):
            units.append(Unit(stage))
        for op in stage["ops"]:
            if op in ours:
                places.setdefault(ours[op]["name"], len(units) - 1)
    # An operator that TiGrIS has folded away goes with its first reader.
    first_reads: dict[str, int] = {}
    for op in reversed(graph["operators"]):
        last = len(units) - 1
        place = places.setdefault(op["name"], min(first_reads.get(t, last) for t in op["outputs"]))
        units[place].operators.insert(0, op)
        for name in op["inputs"]:
            first_reads[name] = min(first_reads.get(name, last), place)
    return [unit for unit in units if unit.operators]


def row_axis(output: Json, root: Json, height: int | None) -> int:
    order: list[int] = output["storage_order"]
    if output["channel_axis"] is not None and len(order) >= 3:
        return order[1]
    for axis in order:
        if output["shape"][axis] == height and axis in root["splittable_axes"]:
            return axis
    raise Untranslatable(f"TiGrIS tiles '{root['name']}' in a way that this adapter does not know")


def loops_of(tile: Json, root: Json, tensors: dict[str, Json]) -> list[Json]:
    output = tensors[root["outputs"][0]]
    rows = tile.get("tile_height") or tile.get("output_band_extent") or tile["input_band_extent"]
    is_one_pixel = all(output["shape"][axis] == 1 for axis in output["storage_order"][:-1])
    if root["sums"] and root["macs"] == 0 and is_one_pixel:
        loops = [{"axis": root["sums"]["axis"], "step": rows or 1}]
        if group := tile.get("input_channel_group"):
            loops.insert(0, {"axis": output["storage_order"][-1], "step": group})
        return loops
    axis = row_axis(output, root, tile.get("original_height"))
    if tile["axis"] == ROWS_AND_COLUMNS:
        columns = tile.get("tile_width") or tile["output_width_extent"]
        return [{"axis": axis, "step": rows}, {"axis": output["storage_order"][2], "step": columns}]
    return [{"axis": axis, "step": rows}]


def stride_of(unit: Unit, axis: int) -> int:
    """Returns how many rows the unit's input advances for each row of its output."""
    stride = 1
    for op in unit.operators:
        stride *= next((n["step"] for n in op["needs"][0] if n["output_axis"] == axis), 1)
    return stride


def stage_of(unit: Unit, plan: Json, tensors: dict[str, Json]) -> Json:
    stage: Json = {"operators": [op["name"] for op in unit.operators]}
    head, root = unit.head, unit.operators[-1]
    if head["chain_len"] > 0:
        axis = row_axis(tensors[root["outputs"][0]], root, None)
        stage["loops"] = [{"axis": axis, "step": head["chain_tile_h"]}]
        # TiGrIS keeps line buffers inside a chain, but reloads each tile's input with its halo.
        stage["keep_halos"] = stage["reload_inputs"] = bool(head["flags"] & LINE_BUFFERED)
    elif head["tile_plan_idx"] is not None:
        tile = plan["tile_plans"][head["tile_plan_idx"]]
        if tile["tileable"]:
            stage["loops"] = loops_of(tile, root, tensors)
            # TiGrIS states these tiles in input rows, but a schedule needs output rows.
            if len(stage["loops"]) == 1 and root["type"] != "resize":
                loop = stage["loops"][0]
                loop["step"] = (loop["step"] - 1) // stride_of(unit, loop["axis"]) + 1
    return stage


def schedule_for(graph: Json, inspection: Json) -> Json:
    plan = plan_in(inspection)
    tensors = {tensor["name"]: tensor for tensor in graph["tensors"]}
    stages = [stage_of(unit, plan, tensors) for unit in units_of(plan, graph)]
    return {"version": 1, "planner": "tigris", "stages": stages}


def main() -> None:
    graph = json.load(sys.stdin)
    try:
        json.dump(schedule_for(graph, compile_model(graph)), sys.stdout)
    except Untranslatable as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
