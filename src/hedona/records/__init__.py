"""From the records that a registry publishes to sales of one home: joins, conditions, deeds and their marks."""
