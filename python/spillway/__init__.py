"""The Python interface to spillway. It calls the `spillway` program, which is installed with it."""

from spillway.program import BadInput, Result, SpillwayError, analyze, inspect, run
from spillway.searches import search
from spillway.sweeps import sweep

__all__ = ["BadInput", "Result", "SpillwayError", "analyze", "inspect", "run", "search", "sweep"]
