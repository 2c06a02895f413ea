"""SHAP values, summed by tag, and their wording."""
