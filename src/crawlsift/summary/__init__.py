"""What a collection holds and how each seed fared, as told at the end of a job."""
