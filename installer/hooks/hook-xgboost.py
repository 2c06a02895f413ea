"""Collects XGBoost's library and version file, which it opens by their paths."""

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

binaries = collect_dynamic_libs("xgboost")
datas = collect_data_files("xgboost", includes=["VERSION"])
