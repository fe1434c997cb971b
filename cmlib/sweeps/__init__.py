"""From a sweep's description to its table: points, seeds, shards and storage."""
