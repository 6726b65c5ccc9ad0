"""YAML files to a checked, frozen plan of jobs. Starts no process."""
