inputs: [{name: month}]
steps:
- {action: goto, value: "$SITE/thanks"}
- {action: assert, target: {css: h1}, expect: {containsText: thank, aria: '- heading "Thank you"'}}
output: >-
  [2 * 1.5, 7 / 2, 1 / 3, 0.1 + 0.2 == 0.3, -7 % 3, string(1250000 * 1.0), number('12.50'), round(2.5), round(-2.5), round(1.005, 2), fixed(3, 2),
  floor(3.5), ceil(3.5), abs(-2), sum([1, 2.5]), min([3, 1]), max([3, 1]), ' Åcme é '.trim().upperAscii(), 'ÅB'.lowerAscii(), month.split('-')[1],
  '$1,250'.replace('$', ''), 'INV-204'.substring(4), 'héllo'.substring(1, 3), size('héllo'), 'INV-204'.startsWith('INV') && !'a'.matches('[0-9]+$'),
  [3, 1, 2].filter(n, n > 1).map(n, n * 10).sort(), ['a', 'b'].join(', '), [1, 2].exists(v, v == 2) ? 'yes' : 'no', [1].all(n, n < 0) || 2 in [2],
  has({'a': 1}.b), {'a': {'b': null}}.a.b, 'a"\\\n{}' + "'", 'abc'.contains('bc'), 'abc'.endsWith('b'), [1] + [2],
  parseDate(month).addMonths(-13).addDays(30).formatDate('[Due] ddd D MMMM YYYY, hh:mm A'), parseDate('2026-03-31').addMonths(-1)]
