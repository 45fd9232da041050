"""Linear models on the samples themselves, or on the covariances of channels."""
