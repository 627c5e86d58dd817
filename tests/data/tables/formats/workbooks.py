"""Sheets of plain Python values, saved by each format's own writer. None is an empty cell."""

import datetime

import openpyxl
import xlwt
from odf import opendocument, table, text


def save_xlsx(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def save_xls(path, sheets):
    formats = {datetime.date: "YYYY-MM-DD", datetime.datetime: "YYYY-MM-DD hh:mm", datetime.time: "hh:mm"}
    styles = {kind: xlwt.easyxf(num_format_str=shown) for kind, shown in formats.items()}
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for line, row in enumerate(rows):
            for place, cell in enumerate(row):
                if cell is not None:
                    sheet.write(line, place, cell, styles.get(type(cell), xlwt.Style.default_style))
    book.save(path)


def save_ods(path, sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        sheet = table.Table(name=name, parent=book.spreadsheet)
        for row in rows:
            line = table.TableRow(parent=sheet)
            for cell in row:
                element = table.TableCell(parent=line, **_ods_value(cell))
                if cell is not None:
                    text.P(text=str(cell), parent=element)
            # LibreOffice pads every row to the sheet's full width.
            table.TableCell(parent=line, numbercolumnsrepeated=16384 - len(row))
    book.save(path)


def _ods_value(cell):
    match cell:
        case None:
            return {}
        case bool():
            return {"valuetype": "boolean", "booleanvalue": str(cell).lower()}
        case int() | float():
            return {"valuetype": "float", "value": repr(cell)}
        case datetime.date():
            return {"valuetype": "date", "datevalue": cell.isoformat()}
        case datetime.time():
            return {"valuetype": "time", "timevalue": f"{cell:PT%HH%MM%SS}"}
    return {"valuetype": "string"}


WRITERS = {"xlsx": save_xlsx, "xls": save_xls, "ods": save_ods}
