"""The scikit-learn estimators in a stack."""
