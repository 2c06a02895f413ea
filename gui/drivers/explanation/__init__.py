"""The views that explain forecasts by their SHAP values."""
