"""Side features of each series, such as age, which any catalogue model can use."""
