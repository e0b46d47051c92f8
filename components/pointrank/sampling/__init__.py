"""From clouds to batches. The host reads regions into a store on the device; all else works on many samples at once."""
