"""What a model sees: where the classes differ, typical series, and telling shapes."""
