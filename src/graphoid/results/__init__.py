"""What a result holds, and its JSON form. Reports read these, and the pipelines fill them."""
