"""The support vector machine. Predicting needs NumPy alone; only `solver` needs scikit-learn."""
