package extract

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// monthNames has each language's months as Unicode's CLDR spells them, with a slash between the forms of one.
var monthNames = map[string]string{
	"en": "january february march april may june july august september october november december",
	"de": "januar/jänner februar märz/mrz april mai juni juli august september oktober november dezember",
	"fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
	"es": "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre",
	"it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
	"pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
	"nl": "januari februari maart/mrt april mei juni juli augustus september oktober november december",
	"sv": "januari februari mars april maj juni juli augusti september oktober november december",
	"da": "januar februar marts april maj juni juli august september oktober november december",
	"nb": "januar februar mars april mai juni juli august september oktober november desember",
	"fi": "tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta",
	"pl": "styczeń/stycznia luty/lutego marzec/marca kwiecień/kwietnia maja czerwiec/czerwca lipiec/lipca sierpień/sierpnia wrzesień/września października listopada grudzień/grudnia",
	"cs": "leden/ledna února březen/března duben/dubna květen/května červen/června/čvn červenec/července/čvc srpen/srpna září říjen/října listopadu prosinec/prosince",
	"sk": "januára februára marec/marca apríla mája júna júla augusta september/septembra október/októbra november/novembra december/decembra",
	"hr": "siječanj/siječnja veljača/veljače ožujak/ožujka travanj/travnja svibanj/svibnja lipanj/lipnja srpanj/srpnja kolovoza rujan/rujna listopada studeni/studenoga prosinac/prosinca",
	"sl": "januar februar marec april maj junij julij avgust september oktober november december",
	"hu": "január február március április május június július augusztus szeptember október november december",
	"ro": "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie/nov decembrie",
	"tr": "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
	"id": "januari februari maret april mei juni juli agustus september oktober november desember",
	"ru": "январь/января февраль/февраля марта апрель/апреля май/мая июнь/июня июль/июля августа сентябрь/сентября октябрь/октября ноябрь/ноября декабрь/декабря",
	"uk": "січень/січня лютий/лютого березень/березня квітень/квітня травень/травня червень/червня липень/липня серпень/серпня вересень/вересня жовтень/жовтня листопада грудень/грудня",
	"bg": "януари февруари март април май юни юли август септември октомври ноември декември",
	"el": "ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου νοεμβρίου δεκεμβρίου",
	"he": "ינואר/בינואר פברואר/בפברואר מרץ/במרץ אפריל/באפריל מאי/במאי יוני/ביוני יולי/ביולי אוגוסט/באוגוסט ספטמבר/בספטמבר אוקטובר/באוקטובר נובמבר/בנובמבר דצמבר/בדצמבר",
	"ar": "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر",
	"hi": "जनवरी/जन फ़रवरी मार्च अप्रैल मई जून जुलाई अगस्त/अग सितंबर अक्टूबर नवंबर/नव दिसंबर",
}

// months maps each name, and each start of it from three letters on, to its month: by language,
// and under "" for all languages together. A word that could be two months maps to 0.
var months = sync.OnceValue(func() map[[2]string]int {
	all := map[[2]string]int{}
	add := func(language, word string, month int) {
		if known, seen := all[[2]string{language, word}]; seen && known != month {
			month = 0
		}
		all[[2]string{language, word}] = month
	}
	for language, names := range monthNames {
		for i, forms := range strings.Fields(names) {
			for form := range strings.SplitSeq(forms, "/") {
				for end := range form + " " {
					if end == len(form) || utf8.RuneCountInString(form[:end]) >= 3 {
						add(language, form[:end], i+1)
						add("", form[:end], i+1)
					}
				}
			}
		}
		// A whole name wins over the start of a longer one: in Czech, červen and červenec.
		for i, forms := range strings.Fields(names) {
			for form := range strings.SplitSeq(forms, "/") {
				all[[2]string{language, form}] = i + 1
			}
		}
	}
	return all
})

// monthOf returns the month that a word in lower case names, or 0.
func monthOf(word, language string) int {
	for _, in := range []string{language, "en", ""} {
		if month := months()[[2]string{in, word}]; month != 0 {
			return month
		}
	}
	return 0
}
