"""The score-based search for a DAG."""
