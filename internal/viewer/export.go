package viewer

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"

	"rote.dev/rote/internal/trace"
)

// exported has no text of the Run outside the data, in which JSON's escapes leave no "<".
const exported = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Rote</title>
<link rel="icon" href="data:,">
<style>%s</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="shared">%s</script>
<script>%s</script>
`

// Export writes a Run's page as one file, which makes no request.
func Export(ctx context.Context, w io.Writer, shared *trace.Shared) error {
	script, err := bundle(assets, "exported.js")
	if err != nil {
		return err
	}
	var style string
	for _, name := range []string{"base.css", "run.css"} {
		sheet, err := fs.ReadFile(assets, name)
		if err != nil {
			return err
		}
		style += withUnixLines(sheet)
	}
	data, err := json.Marshal(map[string]any{"run": shared.Run, "trace": showing(shared.Trace), "pictures": shared.Pictures, "leftOut": shared.LeftOut})
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, exported, hashSource(script), hashSource(style), style, data, script)
	return err
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
