"""The register machine: typed registers, run as native code or by an interpreter."""
