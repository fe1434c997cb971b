# Every system of the mosaic, as small as it will go.
name: tiny
seed: 1
sweeps:
  logistic:
    system: logistic_map
    parameters: {r: {start: 3.5, stop: 4, step: 0.1}}
    settings: {symbols: 1e5}
  tent:
    system: tent_map
    parameters: {a: [1.5, 2]}
    settings: {symbols: 1e5}
  chain:
    system: ising_1d
    samples: 50
    parameters: {J1: {uniform: [-8, 0]}, J2: {uniform: [-8, 0]}, T: {uniform: [0.05, 6.05]}}
  lattice:
    system: ising_2d
    points: [{J1: 1, T: 1.5}, {J1: -1, J2: -1, T: 3.5}]
    settings: {side: 32}
  automata:
    system: cellular_automaton
    parameters: {rule: inequivalent}
    settings: {cells: 2000, steps: 200}
  markov:
    system: markov_chain
    samples: 20
    parameters: {order: 2, ensemble: [sliding, block]}
  machines:
    system: topological_machine
    parameters: {states: [1, 2, 3]}
