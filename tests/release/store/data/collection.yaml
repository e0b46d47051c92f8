# Synthetic data.
classes: [ground, building, vegetation]
datasets:
  home: {train: train.laz, val: val.laz}
  north: {test: north.laz}
  south: {test: south.laz}
