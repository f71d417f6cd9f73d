"""Running a torch script or notebook on tinygrad_w2v, without an edit."""
