<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-knnstudy">
    <comment>kNN Studio study</comment>
    <sub-class-of type="application/zip"/>
    <icon name="knnstudio"/>
    <glob pattern="*.knnstudy"/>
  </mime-type>
  <mime-type type="application/x-knncourse">
    <comment>kNN Studio course</comment>
    <sub-class-of type="application/zip"/>
    <icon name="knnstudio"/>
    <glob pattern="*.knncourse"/>
  </mime-type>
</mime-info>
