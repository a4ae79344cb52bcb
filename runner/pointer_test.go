package runner_test

import (
	"io"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/site"
)

func TestPointer(t *testing.T) {
	const box = `style="width:120px;height:60px;margin:40px;border:1px solid"`
	runFlows(t, flow{
		name: "buttons, counts, modifiers and positions",
		page: `<div id=a style="width:100px;height:50px" ondblclick="log('double')" oncontextmenu="log('right');return false"
			onclick="event.shiftKey&&end(event.offsetX+','+event.offsetY)">Pad</div>`,
		steps: `
- {action: click, target: {text: Pad}, count: 2}
- {action: click, target: {text: Pad}, button: right}
- {action: click, target: {text: Pad}, modifiers: [Shift], position: {left: 7, top: 9}}` + finished,
		log: []string{"double", "right", "7,9"},
	}, flow{
		name:  "a menu that opens on hover",
		page:  `<style>ul{display:none;margin:0}nav:hover ul{display:block}</style><nav><span>Account</span><ul><li><button onclick="end('bills')">Bills</button></ul></nav>`,
		steps: `- {action: hover, target: {text: Account}}` + click("Bills") + finished,
		log:   []string{"bills"},
	}, flow{
		name:  "the browser's drag and drop",
		steps: `- {action: drag, target: {text: Card}, to: {text: Done}}` + click("Next") + finished,
		page: `<button onclick="end('next')">Next</button><div draggable=true ` + box + ` ondragstart="event.dataTransfer.setData('text','card')">Card</div>
			<div style="height:1200px"></div><div ` + box + ` ondragover="return false" ondrop="event.preventDefault();log(event.dataTransfer.getData('text'))">Done</div>`,
		log: []string{"card", "next"},
	}, flow{
		name:  "a slider follows the pointer",
		page:  `<input type=range aria-label=Level value=50 style="width:400px" onchange="end(value)">`,
		steps: `- {action: drag, target: {label: Level}, to: {label: Level}, position: {left: 399, top: 8}}` + finished,
		log:   []string{"100"},
	}, flow{
		name: "a pane is scrolled to its end",
		page: `<div role=region aria-label=Terms style="height:100px;overflow:auto" onscroll="b.disabled=scrollTop+clientHeight<scrollHeight-1"><p style="height:3000px">Text</div>
			<button id=b disabled onclick="end('agreed')">Agree</button>`,
		steps: `- {action: scroll, target: {role: region, name: Terms}}` + click("Agree") + finished,
		log:   []string{"agreed"},
	}, flow{
		name:  "the page is scrolled to an offset",
		page:  `<div style="height:4000px"></div><script>onscroll=()=>scrollY==900&&end(scrollY)</script>`,
		steps: `- {action: scroll, position: {top: 900}}` + finished,
		log:   []string{"900"},
	}, flow{
		name: "an endless list is scrolled until a row shows",
		page: `<div id=l></div><script>let n=0;const more=()=>{for(let i=0;i<20;i++)l.insertAdjacentHTML('beforeend','<p style="height:50px"><button onclick="end('+ ++n+')">Row '+n+'</button>')};
			more();onscroll=()=>innerHeight+scrollY>document.body.offsetHeight-50&&fetch('/more').then(more)</script>`,
		pages: site.Pages{"/more": "ok"},
		steps: `- {action: scroll, to: {text: Row 70}}` + click("Row 70") + finished,
		log:   []string{"70"},
	})
}

func TestUpload(t *testing.T) {
	pages := site.Pages{
		"/bill": site.File("text/csv", "attachment; filename=bill.csv", "a,b\n"),
		"/up": func(c *site.Call) {
			if file, header, err := c.Request.FormFile("f"); err == nil {
				content, _ := io.ReadAll(file)
				c.Log(header.Filename + " " + string(content))
			}
			c.HTML("<p>Finished</p>")
		},
	}
	const form, fetch = `<form method=post action=/up enctype=multipart/form-data>`, "- {action: download, value: /bill, saveAs: bill}\n"
	files, log := map[string]string{"bill.csv": "a,b\n"}, []string{"GET /bill", "bill.csv a,b\n"}
	runFlows(t, flow{
		name: "a hidden input", pages: pages, files: files, log: log,
		page:  form + `<label>Bill <input type=file name=f hidden></label><button>Continue</button></form>`,
		steps: fetch + `- {action: upload, target: {label: Bill}, value: "{{ bill }}"}` + click("Continue") + finished,
	}, flow{
		name: "a button that opens the dialog", pages: pages, files: files, log: log,
		page:  `<button onclick="setTimeout(()=>f.click(),100)">Attach</button>` + form + `<input id=f type=file name=f hidden onchange="form.submit()"></form>`,
		steps: fetch + `- {action: upload, target: {role: button, name: Attach}, value: bill.csv}` + finished,
	}, flow{
		name:   "a path is no file",
		page:   `<input type=file aria-label=Bill onchange="end('sent')">`,
		steps:  `- {action: upload, target: {label: Bill}, value: /etc/hostname}` + finished,
		reason: v1alpha1.ReasonValueRejected, message: "neither a file input nor a download",
	})
}
