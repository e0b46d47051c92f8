# Written by `python -m tools.generate` from pyproject.toml and constraints.txt.
name: pointrank
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - filelock==4.7.0
      - h5py==3.16.0
      - jinja2==3.1.6
      - laspy[lazrs]==2.7.0
      - matplotlib==3.11.2
      - mlflow==3.19.0
      - numba==0.68.1
      - numpy==2.4.6
      - nvidia-ml-py==13.620.70
      - optuna==5.1.0
      - pandas==3.1.2
      - platformdirs==4.16.0
      - plyfile==1.1.5
      - psutil==7.2.2
      - pydantic==2.14.4
      - pyproj==3.7.2
      - pyyaml==6.0.5
      - rich==15.0.0
      - safetensors==0.8.0
      - scipy==1.17.1
      - torch==2.13.0
