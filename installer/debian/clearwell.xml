<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-clearwell">
    <comment>Clearwell plant</comment>
    <comment xml:lang="zh_CN">Clearwell 水厂文件</comment>
    <icon name="clearwell"/>
    <glob pattern="*.clearwell"/>
  </mime-type>
</mime-info>
