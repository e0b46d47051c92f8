# The benchmark of "Effective Utilisation of Multiple Open-Source Datasets...": train on two surveys, test on five others.
# Use it as `--data sampling-paper:<folder>`. Each dataset is found by its file names, anywhere under that folder.
classes: [ground, building, vegetation]
datasets:
  dales: {layout: dales}
  sum: {layout: sum}
  vaihingen: {layout: vaihingen, use: test}
  dublincity: {layout: dublincity, use: test}
  sensaturban: {layout: sensaturban, use: test}
  # The paper prints a map for H3D that leaves out trees; `labels: h3d-paper` follows it to the letter.
  h3d: {layout: h3d, use: test, without: [Mar18 lidar, Mar18 mesh]}
  swiss3dcities: {layout: swiss3dcities, use: test, without: [dense]}
