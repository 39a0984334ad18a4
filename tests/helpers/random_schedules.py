"""Seeded random schedules, with tiles and rings that no planner would choose."""

import json
import math

from program import report

MOST_TILES = 150


def graph_of(model, folder, *flags):
    """What an outside planner is told of the model."""
    path = folder / "graph.json"
    report("analyze", model, *flags, "--planner", "untiled", "--emit-graph", path)
    return json.loads(path.read_text())


def may_fuse(graph, group):
    """Whether each operator but the last has one output, which the group reads."""
    state = {tensor["name"] for tensor in graph["tensors"] if tensor["role"] == "state"}
    read = {name for op in group for name in op["inputs"]}
    return all(
        len(op["outputs"]) == 1
        and op["outputs"][0] in read
        and not state & {*op["inputs"], *op["outputs"]}
        for op in group[:-1]
    )


def random_loops(random, root, shape):
    axes = [axis for axis in root["splittable_axes"] if shape[axis] > 1]
    chosen = random.sample(axes, min(len(axes), random.choice([1, 1, 2, 2, 3])))
    extents = {axis: shape[axis] for axis in chosen}
    sums = root["sums"]
    if sums and sums["extent"] > 1 and not sums["defers_division"] and random.random() < 0.4:
        extents[sums["axis"]] = sums["extent"]
    steps = {axis: random.choice([1, 2, 3, random.randint(1, n)]) for axis, n in extents.items()}
    while math.prod(math.ceil(extents[axis] / step) for axis, step in steps.items()) > MOST_TILES:
        steps[random.choice(list(steps))] += 1
    return [{"axis": axis, "step": step} for axis, step in steps.items()]


def random_schedule(graph, random, longest=4):
    """It may break a rule. With a `longest` group of 1 it does not."""
    tensors = {tensor["name"]: tensor for tensor in graph["tensors"]}
    packed = random.random() < 0.25
    left, stages, homes = list(graph["operators"]), [], {}
    while left:
        lengths = [n for n in range(1, min(longest, len(left)) + 1) if may_fuse(graph, left[:n])]
        length = random.choice(lengths + lengths[-1:])
        group, left = left[:length], left[length:]
        output = tensors[group[-1]["outputs"][0]]
        stages.append(
            {
                "operators": [op["name"] for op in group],
                "depth_first": True,
                "loops": random_loops(random, group[-1], output["shape"]),
                "keep_halos": random.random() < 0.8,
                "reload_inputs": random.random() < 0.15,
                "double_buffer": random.random() < 0.5,
                "weights": random.choice(["tiled", "resident"] + ["in_place"] * (not packed)),
            }
        )
        if stages[-1]["weights"] == "resident":
            stages[-1]["weights_lead"] = random.randrange(len(stages))
        if left and random.random() < 0.3 and output["name"] not in graph["outputs"]:
            homes[output["name"]] = "fast"
    return {"version": 1, "packed_weights": packed, "stages": stages, "homes": homes}


def save_random_schedule(model, path, random, *flags):
    """Tries schedules until one is valid. Firmware must then be able to run it."""
    graph = graph_of(model, path.parent, *flags)
    for longest in (4, 4, 3, 2, 1, 1):
        path.write_text(json.dumps(random_schedule(graph, random, longest)))
        failure = report("analyze", model, *flags, "--schedule", path).get("failure")
        if not failure:
            return path
        assert failure["kind"] != "unsupported", failure
    raise AssertionError(failure)
