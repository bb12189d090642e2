"""Opening text files, workbooks, Parquet files and frames as batches of untyped cells."""
