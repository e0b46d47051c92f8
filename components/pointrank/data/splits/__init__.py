"""Which points are trained, validated and tested on."""
