#!/bin/sh
# Writes this folder's PDFs. It needs Debian's chromium-headless-shell, python3-reportlab, python3-cairo and qpdf.
set -eu
cd "$(dirname "$0")"
chromium-headless-shell --no-sandbox --no-pdf-header-footer --print-to-pdf=chrome.pdf 'data:text/html;charset=utf-8,
<body style="font: 11pt serif"><p style="letter-spacing: 1px">Invoice <b>INV</b>-007</p><p>Due 4 March 2026</p>
<table><tr><td>Office coffee<td>2 ×<td align=right>€17.25<tr><td>Größe Überweisung<td>1 ×<td align=right>€1,200.00</table>
<p style="opacity: .5; break-before: page"><span style="float: right">€1,234.50</span>Total</p>'
/usr/bin/python3 - <<'PYTHON'
import cairo
from reportlab.pdfgen.canvas import Canvas

# Each line is drawn from right to left, so that only the positions give its order.
rows = [["Invoice INV-007"], ["Due 4 March 2026"], ["Office coffee", "2 ×", "€17.25"], ["Größe Überweisung", "1 ×", "€1,200.00"], ["Total", "€1,234.50"]]
cells = [(50 + 150 * x, 50 + 20 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row)][::-1]

canvas = Canvas("reportlab.pdf", invariant=True)
for x, y, text in cells[1:]:
    canvas.drawString(x, 800 - y, text)
canvas.acroForm.textfield(name="total", value="1,234.50", x=215, y=664, height=18, width=100)
canvas.save()

with cairo.PDFSurface("cairo.pdf", 600, 800) as surface:
    context = cairo.Context(surface)
    context.translate(600, 0)
    context.rotate(1.5707963267948966)
    for x, y, text in cells:
        context.move_to(x, y)
        context.show_text(text)
PYTHON
qpdf --allow-weak-crypto --encrypt '' owner 40 -- cairo.pdf rc4-40.pdf
qpdf --allow-weak-crypto --encrypt '' owner 128 --use-aes=n -- --linearize cairo.pdf rc4-128.pdf
qpdf --encrypt '' owner 128 --use-aes=y --cleartext-metadata -- --object-streams=generate cairo.pdf aes-128.pdf
qpdf --encrypt '' owner 256 -- --object-streams=generate cairo.pdf aes-256.pdf
qpdf --encrypt user owner 256 -- cairo.pdf password.pdf
