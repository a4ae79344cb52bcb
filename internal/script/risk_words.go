package script

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// vocabulary is a list of words and phrases, separated by commas.
type vocabulary func() []string

func words(list string) vocabulary {
	return sync.OnceValue(func() []string {
		entries := strings.Split(list, ",")
		for i, entry := range entries {
			entries[i] = spaced(entry)
		}
		return entries
	})
}

// spaced lowers a text and puts one space around each word. Scripts that are written without
// spaces get none at their ends, and so match anywhere.
func spaced(text string) string {
	parts := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	joined := strings.Join(parts, " ")
	if strings.ContainsFunc(joined, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}) {
		return joined
	}
	return " " + joined + " "
}

// find returns the first entry that the text has as whole words, or "".
func (v vocabulary) find(text string) string {
	text = " " + spaced(text) + " "
	for _, entry := range v() {
		if strings.Contains(text, entry) {
			return strings.TrimSpace(entry)
		}
	}
	return ""
}

// consequential words send, buy, publish or delete, wherever they stand.
var consequential = words(`buy, purchase, pay, place order, place your order, place my order, place the order, order now,
	submit order, complete order, confirm order, finish order, reorder now, make payment, make a payment, submit payment,
	confirm payment, complete payment, complete checkout, book now, confirm booking, complete booking, reserve now, place bid,
	bid now, donate, subscribe, unsubscribe, upgrade now, renew now, send, transfer, withdraw, wire, refund, sell, publish,
	post comment, post reply, post now, tweet, delete, remove, erase, destroy, discard, purge, revoke, terminate, deactivate,
	close account, close my account, cancel order, cancel subscription, cancel booking, cancel plan, cancel membership, approve,
	kaufen, bezahlen, zahlen, bestellen, bestellung abschicken, bestellung aufgeben, bestellung abschließen, buchen, spenden,
	abonnieren, senden, absenden, überweisen, veröffentlichen, löschen, entfernen, kündigen, stornieren,
	acheter, payer, commander, passer la commande, passer commande, valider la commande, réserver, envoyer, virer, publier,
	supprimer, effacer, résilier, s abonner,
	comprar, pagar, realizar pedido, realizar el pedido, hacer pedido, finalizar compra, finalizar pedido, reservar, donar,
	enviar, transferir, publicar, eliminar, borrar, suscribirse, excluir, apagar, remover,
	acquista, compra ora, paga, ordina ora, invia, prenota, pubblica, elimina, cancella, rimuovi,
	kopen, koop, betalen, betaal, bestel, bestelling plaatsen, verzenden, versturen, verstuur, overmaken, publiceren, verwijderen, verwijder,
	köp, betala, beställ, skicka, radera, ta bort, kjøp, køb, betal, slett, slet, osta, maksa, lähetä, poista,
	kup, kupuję, zapłać, zamawiam, zamów, wyślij, opublikuj, usuń, koupit, zaplatit, objednat, odeslat, smazat,
	satın al, öde, ödeme yap, sipariş ver, gönder, yayınla, sil,
	купить, оплатить, заказать, оформить заказ, отправить, перевести, опубликовать, удалить, купити, сплатити, надіслати, видалити,
	beli, bayar, kirim, hapus, mua, thanh toán, đặt hàng, gửi, xóa,
	شراء, اشتر, ادفع, إرسال, أرسل, تحويل, نشر, حذف, खरीदें, भुगतान करें, भेजें, हटाएं, ซื้อ, ชำระเงิน,
	購入する, 今すぐ購入, 今すぐ買う, 購入を確定, 注文する, 注文を確定, 支払う, 決済する, 送信, 送金, 振込する, 振り込む, 投稿する, 公開する, 削除, 解約,
	购买, 購買, 立即支付, 确认支付, 確認支付, 付款, 下单, 下單, 提交订单, 提交訂單, 发送, 發送, 转账, 轉帳, 发布, 發佈, 删除, 刪除,
	구매하기, 바로 구매, 결제하기, 주문하기, 보내기, 전송, 송금, 게시하기, 삭제`)

// committing words hand a form in, which is harmless only for a sign-in or a search.
var committing = words(`submit, confirm, finalize, finalise, file return, post, order, book, authorize, authorise, sign and,
	bestätigen, abschicken, einreichen, confirmer, soumettre, valider, confirmar, conferma, bevestigen, bevestig, indienen,
	potwierdź, onayla, подтвердить, 確定, 提出, 申し込む, 提交, 确认, 제출`)

var onward = words(`next, continue, proceed, back, previous, review, weiter, fortfahren, zurück, suivant, continuer, précédent,
	retour, siguiente, continuar, anterior, próximo, avançar, avanti, continua, indietro, volgende, doorgaan, verder, vorige,
	nästa, neste, næste, seuraava, dalej, další, ileri, devam, далее, продолжить, назад, далі, lanjut, tiếp tục, التالي, متابعة,
	अगला, 次へ, 戻る, 続ける, 続行, 下一步, 下一页, 上一步, 继续, 繼續, 다음, 계속`)

var signIn = words(`sign in, signin, log in, login, log on, logon, sign on, sign out, log out, logout, anmelden, einloggen,
	connexion, se connecter, s identifier, iniciar sesión, acceder, ingresar, entrar, iniciar sessão, accedi, inloggen,
	aanmelden, logga in, logg inn, log ind, kirjaudu, zaloguj, přihlásit, giriş, войти, вход, увійти, masuk, đăng nhập,
	تسجيل الدخول, ログイン, サインイン, 登录, 登入, 로그인`)

var signUp = words(`sign up, signup, register, create, join, change, update, save, reset, registrieren, s inscrire, registrarse`)

var verifying = words(`verify, authenticate, verifizieren, vérifier, verificar, verifica, 認証, 验证`)

var searching = words(`search, find, filter, look up, lookup, suchen, suche, filtern, rechercher, chercher, filtrer, buscar,
	filtrar, pesquisar, cerca, zoeken, zoek, sök, søk, søg, hae, szukaj, hledat, ara, найти, поиск, пошук, cari, tìm kiếm, بحث,
	खोजें, 検索, 搜索, 搜尋, 查询, 查詢, 검색, 조회`)

var paymentLabels = words(`card number, credit card, debit card, name on card, cardholder, card payment, payment input, cvv, cvc,
	iban, routing number, sort code, kartennummer, kreditkarte, numéro de carte, número de tarjeta, número do cartão,
	numero della carta, kaartnummer, номер карты, カード番号, 卡号, 카드 번호`)

// pageNouns follow a word that a link uses as a noun, as in "Purchase history".
var pageNouns = words(`history, details, status, orders, stubs, stub, slips, slip, policy, summary, records, receipts, receipt, settings, limits`)

func namesAPage(caption, word string) bool {
	_, rest, _ := strings.Cut(spaced(caption), " "+word+" ")
	next, _, _ := strings.Cut(rest, " ")
	// "Delete history" is still an order.
	noun := slices.Contains([]string{"purchase", "pay", "transfer", "refund", "wire"}, word)
	return noun && pageNouns.find(next) != "" && consequential.find(rest) == ""
}
