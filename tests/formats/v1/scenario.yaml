version: 1
tasks:
  listen: {model: workload.yaml, rate: 10 Hz, priority: 2, deadline: 80 ms, offset: 1 ms}
  look: {model: workload.yaml, period: 500 ms, planner: staged}
  react: {model: workload.yaml, after: listen, share: 20%, priority: 1, xip: true}
preemption: commands
battery: {capacity: 225 mAh, voltage: 3 V, usable: 80%}
other_power: 0.1 mW
