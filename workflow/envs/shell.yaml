# Jobs run in the Python that planned them, so that every shard comes from the same code.
# Besides it they need only `tee`. The environment for that Python is ../../environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - coreutils
