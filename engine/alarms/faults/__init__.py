"""Finding data faults: silence, and readings that show nothing."""
