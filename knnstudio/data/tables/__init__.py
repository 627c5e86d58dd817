"""Reading tables and turning them into datasets.

`reading` runs the steps: `formats` cuts a file into cells, `header` finds the table among them, and
`column_types` and `ignored_columns` classify its columns. The resulting `Table` becomes a dataset in `roles`,
or test rows and new rows for a dataset in `matching`.
"""
