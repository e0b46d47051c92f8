"""The kernels that cut samples. A folder of their own, so that a change to either kind compiles only that kind."""
