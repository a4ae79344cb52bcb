package demo

import (
	"bytes"
	"fmt"
	"slices"
	"time"
)

// invoice is one month's bill. Its fields are exported for the page templates.
type invoice struct {
	// Month is written as 2026-11.
	Month  string
	Number string
	Issued string
	Paid   bool
	kWh    int
}

const (
	centsPerKWh   = 21
	standingCents = 1850
)

// invoices are newest first. They never change, so that their bytes can be checked.
var invoices = func() []invoice {
	usage := []int{1482, 1391, 1210, 1034, 918, 1102, 1276, 1301, 1047, 1129, 1318, 1455}
	all := make([]invoice, len(usage))
	for i, kWh := range usage {
		start := time.Date(2026, time.Month(i+1), 1, 0, 0, 0, 0, time.UTC)
		all[i] = invoice{
			Month:  start.Format("2006-01"),
			Number: fmt.Sprintf("LP-%d", 48210+i*137),
			Issued: start.AddDate(0, 1, -1).Format("2 Jan 2006"),
			Paid:   i < len(usage)-1,
			kWh:    kWh,
		}
	}
	slices.Reverse(all)
	return all
}()

func (i invoice) Usage() string { return fmt.Sprintf("%d kWh", i.kWh) }

func (i invoice) Total() string { return dollars(i.kWh*centsPerKWh + standingCents) }

func dollars(cents int) string { return fmt.Sprintf("$%d.%02d", cents/100, cents%100) }

// InvoiceFileName is the name that the portal gives a month's invoice.
func InvoiceFileName(month string) string { return "invoice-" + month + ".pdf" }

// InvoicePDF returns the bytes that the portal serves for a month, from 2026-01 to 2026-12, or nil for any other.
func InvoicePDF(month string) []byte {
	index := slices.IndexFunc(invoices, func(i invoice) bool { return i.Month == month })
	if index < 0 {
		return nil
	}
	bill := invoices[index]
	var page bytes.Buffer
	page.WriteString("0.05 0.36 0.33 rg 0 772 595 70 re f 1 g\n")
	write := func(size, x, y int, text string) {
		fmt.Fprintf(&page, "BT /F1 %d Tf %d %d Td (%s) Tj ET\n", size, x, y, text)
	}
	write(20, 56, 800, "Larkspur Power")
	page.WriteString("0 g 0.8 G 56 582 m 539 582 l S\n")
	write(16, 56, 720, "Invoice "+bill.Number)
	write(11, 56, 698, "Period: "+bill.Month)
	write(11, 56, 682, "Issued: "+bill.Issued)
	for _, line := range []struct {
		y            int
		item, amount string
	}{
		{620, "Electricity, " + bill.Usage(), dollars(bill.kWh * centsPerKWh)},
		{598, "Standing charge", dollars(standingCents)},
		{560, "Total", bill.Total()},
	} {
		write(12, 56, line.y, line.item)
		write(12, 480, line.y, line.amount)
	}
	return onePagePDF(page.Bytes())
}

func onePagePDF(content []byte) []byte {
	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
	}
	var file, table bytes.Buffer
	file.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&table, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	size := len(objects) + 1
	fmt.Fprintf(&file, "xref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n",
		size, &table, size, file.Len())
	return file.Bytes()
}
