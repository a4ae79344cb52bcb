package runner_test

import (
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/site"
)

// reactForm renders fields(bind), where bind(name, first) gives a controlled field's value and setter.
const reactForm = optionData + `<div id=root style="width:420px"></div><script>
const h = React.createElement
function show(fields) {
	function Form() {
		const [state, setState] = React.useState({}), held = {}
		const bind = (name, first) => [held[name] = name in state ? state[name] : first, value => setState(old => ({...old, [name]: value}))]
		return h('form', {onSubmit: e => { e.preventDefault(); log('submitted') }}, ...fields(bind).map(field => h('div', {style: {margin: 12}}, field)),
			h('button', {type: 'button', onClick: () => end(Object.values(held).join('|'))}, 'Keep'))
	}
	ReactDOM.createRoot(root).render(h(Form))
}
const labelled = (label, field) => h('div', null, h('label', {htmlFor: label, style: {display: 'block'}}, label), field)
</script>`

// everyField works the same form in each library.
var everyField = choose("State", "Texas") + choose("State", "Virginia") + choose("State", "Virginia") +
	choose("Visited", "Virginia", "Texas", "Alabama") + choose("Item", "Item 87") + enter("Name", "Kim") +
	act("check", "Agree") + act("uncheck", "Alerts") + act("check", "Post") + keep

func TestComponentLibraries(t *testing.T) {
	site.NeedPackages(t)
	react := npm("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js")
	vue := npm("vue/dist/vue.global.prod.js") + optionData
	const vueState = `{data: () => ({states, items, pairs, f: {state: null, visited: ['Texas'], item: null, name: 'Old', agree: false, alerts: true, by: 'Mail'}}),
		methods: {keep() { end(Object.values(this.f).join('|')) }}}`
	const all = "Virginia|Texas,Virginia,Alabama|Item 87|Kim|true|false|Post"
	antd := react + npm("dayjs/dayjs.min.js", "antd/dist/antd.min.js") + reactForm
	runFlows(t, flow{
		name: "Material UI",
		page: react + npm("@mui/material/umd/material-ui.production.min.js") + reactForm + `<script>const M = MaterialUI
			const select = (label, [value, set], multiple) => h(M.TextField, {select: true, fullWidth: true, label, value, SelectProps: {multiple}, onChange: e => set(e.target.value)},
				states.map(s => h(M.MenuItem, {key: s, value: s}, s)))
			const auto = ([value, set]) => h(M.Autocomplete, {options: items, value, filterOptions: M.createFilterOptions({limit: 20}), onChange: (_, v) => set(v), renderInput: p => h(M.TextField, {...p, label: 'Item'})})
			const text = ([value, set]) => h(M.TextField, {label: 'Name', value, onChange: e => set(e.target.value)})
			const toggle = (kind, label, [checked, set]) => h(M.FormControlLabel, {label, control: h(kind, {checked, onChange: e => set(e.target.checked)})})
			const radios = ([value, set]) => h(M.RadioGroup, {value, row: true, onChange: e => set(e.target.value)}, ['Mail', 'Post'].map(v => h(M.FormControlLabel, {key: v, label: v, value: v, control: h(M.Radio)})))
			show(bind => [select('State', bind('state', '')), select('Visited', bind('visited', ['Texas']), true), auto(bind('item', null)), text(bind('name', 'Old')),
				toggle(M.Checkbox, 'Agree', bind('agree', false)), toggle(M.Switch, 'Alerts', bind('alerts', true)), radios(bind('by', 'Mail'))])</script>`,
		steps: everyField, log: []string{all},
	}, flow{
		name: "Ant Design",
		page: antd + `<script>
			const select = (id, list, [value, onChange], more) => labelled(id, h(antd.Select, {id, value, onChange, allowClear: true, style: {width: 380}, options: list.map(value => ({value})), ...more}))
			const field = (kind, key, [value, set], more, ...children) => h(kind, {[key]: value, onChange: e => set(e.target ? e.target[key] : e), ...more}, ...children)
			show(bind => [select('State', states, bind('state')), select('Visited', states, bind('visited', ['Texas']), {mode: 'multiple'}), select('Item', items, bind('item'), {showSearch: true}),
				labelled('Name', field(antd.Input, 'value', bind('name', 'Old'), {id: 'Name'})), field(antd.Checkbox, 'checked', bind('agree', false), {}, 'Agree'),
				labelled('Alerts', field(antd.Switch, 'checked', bind('alerts', true), {id: 'Alerts'})), field(antd.Radio.Group, 'value', bind('by', 'Mail'), {options: ['Mail', 'Post'], optionType: 'button'})])</script>`,
		steps: everyField, log: []string{all},
	}, flow{
		name: "Ant Design in a dialog, with virtual lists and a search that knows only values",
		page: antd + `<script>const got = {}
			const select = (id, more) => labelled(id, h(antd.Select, {id, onChange: v => got[id] = v, style: {width: 380}, options: pairs(items), ...more}))
			show(() => [h(antd.Modal, {open: true, okText: 'Done', onCancel: () => log('closed'), onOk: () => end(Object.values(got).join('|'))},
				select('Plain'), select('Searched', {showSearch: true}), select('Many', {mode: 'multiple', maxTagCount: 1, optionFilterProp: 'label'}),
				h('div', {role: 'group', 'aria-label': 'Code'}, h(antd.Input.OTP, {onChange: v => got.code = v})))])</script>`,
		steps: choose("Plain", "Item 400") + choose("Plain", "Item 2") + choose("Searched", "Item 60") + choose("Many", "Item 900", "Item 9", "Item 90") + choose("Many", "Item 9") +
			enter("Code", "493021") + click("Done") + finished,
		log: []string{"v2|v60|v900,v9,v90|493021"},
	}, flow{
		name: "Element Plus",
		page: vue + npm("element-plus/dist/index.full.min.js", "element-plus/dist/index.css") + `<div id=app style="width:480px"><el-form>
			<el-form-item label=State><el-select v-model=f.state clearable><el-option v-for="s in states" :value=s></el-option></el-select></el-form-item>
			<el-form-item label=Visited><el-select v-model=f.visited multiple><el-option v-for="s in states" :value=s></el-option></el-select></el-form-item>
			<el-form-item label=Item><el-select-v2 v-model=f.item :options="items.map(value => ({value, label: value}))"></el-select-v2></el-form-item>
			<el-form-item label=Name><el-input v-model=f.name></el-input></el-form-item><el-checkbox v-model=f.agree>Agree</el-checkbox>
			<el-form-item label=Alerts><el-switch v-model=f.alerts></el-switch></el-form-item>
			<el-radio-group v-model=f.by><el-radio value=Mail>Mail</el-radio><el-radio value=Post>Post</el-radio></el-radio-group>
			<el-button @click=keep>Keep</el-button></el-form></div><script>Vue.createApp(` + vueState + `).use(ElementPlus).mount('#app')</script>`,
		steps: everyField, log: []string{all},
	}, flow{
		name: "Vuetify",
		page: vue + npm("vuetify/dist/vuetify.min.js", "vuetify/dist/vuetify.min.css") + `<div id=app style="width:480px"><v-app>
			<v-select label=State v-model=f.state :items=states clearable></v-select><v-select label=Visited v-model=f.visited :items=states multiple></v-select>
			<v-autocomplete label=Item v-model=f.item :items=items></v-autocomplete><v-text-field label=Name v-model=f.name></v-text-field>
			<v-checkbox label=Agree v-model=f.agree></v-checkbox><v-switch label=Alerts v-model=f.alerts></v-switch>
			<v-radio-group v-model=f.by inline><v-radio label=Mail value=Mail></v-radio><v-radio label=Post value=Post></v-radio></v-radio-group>
			<v-btn @click=keep>Keep</v-btn></v-app></div><script>Vue.createApp(` + vueState + `).use(Vuetify.createVuetify()).mount('#app')</script>`,
		steps: everyField, log: []string{all},
	}, flow{
		name: "Shoelace",
		page: npm("@shoelace-style/shoelace/cdn/themes/light.css") + optionData + `<div id=f style="width:420px">
			<sl-select label=State clearable></sl-select><sl-select label=Visited multiple value=Texas></sl-select><sl-select label=Item></sl-select>
			<sl-input label=Name value=Old></sl-input><sl-checkbox>Agree</sl-checkbox><sl-switch checked>Alerts</sl-switch>
			<sl-radio-group label=By value=Mail><sl-radio value=Mail>Mail</sl-radio><sl-radio value=Post>Post</sl-radio></sl-radio-group></div>
			<sl-button onclick="end([...f.children].map(e => e.checked ?? e.value).join('|').replace('_', ' '))">Keep</sl-button>
			<script>[states, states, items.slice(0, 100)].forEach((list, i) => f.children[i].innerHTML = list.map(s => '<sl-option value=' + s.replace(' ', '_') + '>' + s + '</sl-option>').join(''))</script>
			<script type=module src="/npm/@shoelace-style/shoelace/cdn/shoelace.js"></script>`,
		steps: choose("State", "Texas") + choose("State", "Virginia") + choose("Visited", "Virginia", "Texas", "Alabama") + choose("{css: 'sl-select[label=Item]'}", "Item 87") +
			enter("Name", "Kim") + act("check", "Agree") + act("uncheck", "{css: sl-switch}") + choose("By", "Post") + keep,
		log: []string{"Virginia|Alabama,Virginia,Texas|Item 87|Kim|true|false|Post"},
	})
}

func TestBundledLibraries(t *testing.T) {
	pages := site.Pages{
		"/libraries.js": bundle(t, `import React from 'react'; import ReactDOM from 'react-dom/client'; import * as Radix from '@radix-ui/react-select'
			import Select from 'react-select'; import Async from 'react-select/async'; import Creatable from 'react-select/creatable'
			Object.assign(window, {React, ReactDOM, Radix, Select, Async, Creatable})`),
		"/search": site.Slow(200*time.Millisecond, ""),
	}
	const page = `<script src=/libraries.js></script>` + reactForm
	const reactSelect = page + `<script>
		const select = (kind, inputId, [, set], more) => labelled(inputId, h(kind, {inputId, options: pairs(states), isClearable: true, onChange: v => set([v].flat().map(o => o?.label)), ...more}))
		show(bind => [select(Select, 'State', bind('state'), {isSearchable: false, menuPortalTarget: document.body}),
			select(Creatable, 'Visited', bind('visited'), {isMulti: true, closeMenuOnSelect: false, defaultValue: pairs(states).slice(4)}),
			select(Async, 'Item', bind('item'), {placeholder: 'Find an item', loadOptions: q => fetch('/search').then(() => pairs(items.filter(i => i.includes(q)).slice(0, 20)))})])</script>`
	runFlows(t, flow{
		name: "react-select", pages: pages, page: reactSelect,
		steps: choose("State", "Texas") + choose("State", "Virginia") + choose("Visited", "Virginia", "Texas", "Alabama") + choose("{text: Find an item}", "Item 87") + keep,
		log:   []string{"Virginia|Texas,Virginia,Alabama|Item 87"},
	}, flow{
		name: "react-select does not create a missing option", pages: pages, page: reactSelect,
		steps:  hurried(choose("Visited", "Ohio")) + keep,
		reason: v1alpha1.ReasonValueRejected, message: `no option "Ohio". It offers "Alabama"`,
	}, flow{
		name: "Radix", pages: pages,
		page: page + `<script>const R = Radix
			const select = (id, list, [value, onValueChange], position) => labelled(id, h(R.Root, {value, onValueChange}, h(R.Trigger, {id}, h(R.Value, {placeholder: 'Pick one'}), h(R.Icon)),
				h(R.Portal, null, h(R.Content, {position, style: {background: 'white', maxHeight: 300}}, h(R.Viewport, null, list.map(s => h(R.Item, {key: s, value: s}, h(R.ItemText, null, s))))))))
			show(bind => [select('State', states, bind('state', '')), select('Item', items.slice(0, 100), bind('item', ''), 'popper')])</script>`,
		steps: choose("State", "Texas") + choose("State", "Virginia") + choose("Item", "Item 87") + keep,
		log:   []string{"Virginia|Item 87"},
	})
}
