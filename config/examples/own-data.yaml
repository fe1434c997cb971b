# Your own files among the model systems. A glob gives one point for each file.
# The files in recordings/ are made up: a noisy level that persists, and one that oscillates.
# Data this short may not converge, and is then drawn hollow.
name: own-data

sweeps:
  recordings:
    system: data
    parameters:
      path: recordings/*.csv
    settings: {column: level, threshold: median}
  chains:
    system: ising_1d
    samples: 5000
    parameters:
      J1: {uniform: [-4, 4]}
      J2: {uniform: [-4, 0]}
      B: {uniform: [0, 3]}
      T: {uniform: [0.05, 6.05]}

figures:
  mosaic: {kind: mosaic, panels: [chains], overlay: [recordings]}
