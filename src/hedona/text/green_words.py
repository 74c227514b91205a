"""How listings in English, German, French, Italian and Chinese speak of green themes and certificates.

Polars searches whole texts, in lower case, for `THEMES` and `CERTIFICATE_CUES`. `re` reads around what it finds.
"""

from hedona.text.certificates import BREEAM, CHINA_GREEN, DGNB, ENERGY_LABEL, IRISH_BER, ITALIAN_APE, LEED, MINERGIE

# A word boundary that knows only ASCII keeps the search fast on accented and Chinese text.
EDGE = r"(?-u:\b)"


def _any(*languages: str) -> str:
    """In the lists a space stands for a space or a hyphen, and ~ for the edge of a word."""
    return "|".join(languages).replace(" ", "[ \u00a0-]").replace("~", EDGE)


THEMES = {
    "energy": _any(
        "solar (?:panels?|power(?:ed)?|energy|thermal|pv|roof|array|system|collectors?|heat(?:ing|ed)|hot water|water)"
        "|~pv (?:panels?|system|anlage)|photovoltaics?|heat ?pumps?|geothermal|triple (?:glaz(?:ing|ed)|pane)"
        "|energy (?:efficient|saving|conservation)|high energy efficiency|low energy|passive ?house|net zero~"
        "|zero energy|~nzeb~|heat recovery|renewable energy|low carbon|carbon neutral|(?:well|highly|fully) insulated",
        "(?:ph|f)otovoltaik|solar ?(?:anlage|strom|thermie|zellen|panele?|paneele?|kollektor|energie|module?)"
        "|sonnenkollektor|w(?:ä|ae)rme ?(?:pumpe|r(?:ü|ue)ckgewinnung|d(?:ä|ae)mmung|ged(?:ä|ae)mmt)|erdw(?:ä|ae)rme"
        "|erdsonde|geothermie|(?:drei|3 ?)fach ?verglas(?:ung|t)|energie(?:effizient|sparend|sparhaus)|passivhaus"
        "|(?:niedrig|null|plus) ?energie|effizienzhaus|(?:ö|oe)kostrom|erneuerbaren? energien?|(?:klima|co2 ?)neutral"
        "|energetisch (?:saniert|modernisiert)|pellets? ?heizung",
        "photovolta[ïi]ques?|(?:panneaux?|capteurs?|[ée]nergie|chauffage|chauffe eau) solaires?|pompes? [àa] chaleur"
        "|g[ée]othermi(?:que|e)|triples? vitrages?|basse consommation|[ée]conomes? en [ée]nergie|maison passive"
        "|[ée]conomies? d['’][ée]nergie|[ée]nergies? renouvelables?|bas carbone|(?:vmc|ventilation) double flux",
        "fotovoltaic[oia]|(?:pannell[oi]|impianto|energia) solar[ei]|solare termico|pomp[ae] di calore"
        "|geotermi(?:c[oa]|a)|tripl[oi] vetr[oi]|risparmio energetico|(?:alta|elevata) efficienza energetica"
        "|bass[oi] consum[oi]|casa passiva|cappotto termico|(?:energi[ae]|fonti) rinnovabil[ei]",
        "节能|節能|光伏|太阳能|太陽能|热泵|熱泵|低碳|零碳|低能耗|零能耗|被动房|被动式建筑|可再生能源|外墙保温|热回收",
    ),
    "water": _any(
        "rain ?water (?:harvest(?:ing)?|collection|tanks?|recycling|reuse|cisterns?)|rain (?:gardens?|barrels?)"
        "|gr[ae]y ?water|water (?:saving|efficient|recycling|conservation|reuse)|low flow~|dual flush|sponge city"
        "|permeable pav(?:ing|ers|ement)|drip irrigation|(?:recycled|reclaimed) water~",
        "regenwasser ?(?:nutzung|zisterne|tank|speicher|sammlung|r(?:ü|ue)ckgewinnung|anlage)|grauwasser"
        "|wasser ?spar(?:end|armatur)|zisterne|schwammstadt",
        r"r[ée]cup[ée]rat(?:ion|eurs?) (?:d['’]|de l['’]|des )eaux?|(?:cuve|citerne) (?:d['’]|[àa] )eau de pluie"
        "|eaux grises|[ée]conomi(?:es?|seurs?) d['’]eau|hydro ?[ée]conomes?|ville [ée]ponge",
        "(?:recupero|raccolta|riuso|riutilizzo) (?:di |dell['’]|delle )?acqu[ae] (?:piovan|meteoric)(?:a|h?e)"
        "|acque grigie|risparmio (?:idrico|d['’]acqua)|riduttori di flusso|citt[àa] spugna",
        "节水|節水|海绵城市|海綿城市|雨水(?:回收|收集|利用|花园|回用)|中水(?:回用|系统|处理|利用)|透水(?:铺装|砖|路面)",
    ),
    "materials": _any(
        "(?:sustainable|recycled|reclaimed|eco friendly|ecological|natural|non toxic|renewable) (?:building )?"
        "(?:materials?|timber|insulation)|green (?:building|construction) materials?|(?:recycled|reclaimed) "
        "(?:wood|bricks?|concrete)|sustainably sourced|(?:low|zero) voc|fsc certified|cross laminated timber|hempcrete"
        "|(?:hemp|wool|cellulose|cork) insulation|bamboo floor(?:ing|s)?|(?:green|sedum) roofs?~",
        "(?:nachhaltige|(?:ö|oe)kologische|nat(?:ü|ue)rliche|recycelte|schadstofffreie|umweltfreundliche)[nr]? "
        "(?:bau)?(?:materialien|stoffe|weise)|naturbaustoff|recycling ?(?:beton|material)|holzbauweise|lehmputz"
        "|baubiologisch|dachbegr(?:ü|ue)nung|gr(?:ü|ue)ndach",
        "mat[ée]riaux (?:de construction )?(?:[ée]cologiques|durables|recycl[ée]s|naturels|biosourc[ée]s|sains)"
        "|[ée]co ?(?:mat[ée]riaux|construction)|ossature bois|b[ée]ton (?:de chanvre|recycl[ée])"
        "|(?:toiture|toit) v[ée]g[ée]talis[ée]e?",
        "materiali (?:edili )?(?:ecologici|(?:eco ?)?sostenibili|riciclati|naturali|(?:eco|bio) ?compatibili)"
        "|bio ?edilizia|legno certificato|tetto verde",
        "绿色建材|綠色建材|绿色建筑材料|环保(?:建材|材料|涂料|板材)|環保建材|再生(?:材料|建材)|可循环材料|零甲醛|屋顶绿化",
    ),
}

CERTIFICATE_CUES = _any(
    "minergie|leed|breeam|dgnb|绿色建筑|绿建|能效等级|~(?:epc|ber|dpe|geak|cecb|cece|ape)~|nerg[yieé]|effizienzklasse"
    "|[1-3] rated"
)
# Chinese has no spaces, so an edge is only where Latin letters and digits stop.
_START, _END = r"(?<![a-zà-ÿ\d])", r"(?![a-zà-ÿ\d])"
_GAP = r"[\s:：=®™'\"‘’“”«»(–-]{0,4}"
_LINK = rf"(?:{_GAP}(?:[cz]ertifi[a-zé]+|rating|rated|level|standard|in.use|v\d|bd\+c|of|in|is|认证)){{0,3}}{_GAP}"
_METAL = "platin(?:um|e|o)?|gold|sil[vb]er|bronz[eo]|argento?|oro|(?-i:Or|OR)"
_MARK = "outstanding|excellent|exzellent|very good|sehr gut|good|pass"
_STARS = "[一二三123]星级?|基本级"
_ENERGY_WORDS = _any(
    "energy (?:efficiency |performance )?(?:class|rating|label|certificate|grade)|epc|ber|dpe|geak|cecb|cece|ape"
    "|(?:energie ?)?effizienzklasse|energie ?(?:klasse|label)|(?:classe|[ée]tiquette) [ée]nerg(?:ie|[ée]tique|etica)"
    "|(?:certificazione|prestazione) energetica|能效等级"
)
# A small "a", "d" or "e" is more often a word than a grade, and so is the D of "DPE D'ORIGINE".
_LETTER = rf"(?P<grade>(?:[a-e][1-4]|a0|(?-i:[A-Hbcfg])){_END}(?!['’]\w)\+{{0,5}})"

# A scheme and a mention of it. Without a `grade` the mention claims the lowest level.
CERTIFICATES = (
    (MINERGIE, rf"minergie®?(?:(?:-| (?=(?-i:[AP])))(?P<grade>[ap]){_END})?(?:[ -]eco{_END})?"),
    (LEED, rf"{_START}leed{_LINK}(?P<grade>(?:{_METAL}){_END}|铂金级|金级|银级)"),
    (LEED, rf"{_START}(?P<grade>{_METAL})[ -]leed{_END}"),
    (LEED, rf"{_START}(?:leed®?[ -]?(?:[cz]ertifi[a-z]+|认证)|certifi[a-zé]+ leed{_END})"),
    (BREEAM, rf"breeam{_LINK}(?P<grade>{_MARK}){_END}"),
    (BREEAM, rf"(?P<grade>{_MARK}) breeam"),
    (DGNB, rf"dgnb{_LINK}(?P<grade>{_METAL}){_END}"),
    (CHINA_GREEN, rf"(?:绿色建筑|绿建)(?:评价|设计|运行)?(?:标识|认证|等级)?[为：: ]?(?P<grade>{_STARS})"),
    (CHINA_GREEN, rf"(?P<grade>{_STARS})(?:绿色建筑|绿建)"),
    (
        ENERGY_LABEL,
        rf"{_START}(?:{_ENERGY_WORDS})(?:{_GAP}(?:rating|rated|band|classe?|klasse|of|is|ist|为)){{0,2}}"
        rf"{_GAP}{_START}{_LETTER}",
    ),
    (ENERGY_LABEL, rf"{_START}{_LETTER}(?:-energy|(?<!(?-i:A)) energy|(?<=\d) energy)[ -]rat(?:ed|ing)"),
    (ENERGY_LABEL, rf"{_START}{_LETTER}(?:(?<=\d)[ -](?:rated|ber{_END})|-rated (?:ber|epc|energy){_END})"),
)

CLAUSE_END = (
    r"[.!?;:\n•|()。！？；，]|\s[-–]\s|\b(?:but|however|thanks|aber|sondern|daf[üu]r|jedoch|dank|mais|gr[aâ]ce|ma|però"
    r"|grazie|has|offers|features|includes)\b(?!\s+(?:no|not)\b)|但"
)
# "Not only solar panels" and "don't miss the heat pump" deny nothing.
FALSE_DENIAL = (
    r"\b(?:not (?:only|just|to mention|far)|(?:not|n['’]t) (?:to be )?(?:miss|forget)\w*"
    r"|nicht (?:nur|weit|zu vergessen)"
    r"|non (?:solo|seulement|loin|lontano)|pas (?:seulement|loin)|sans (?:oublier|compter)|senza dimenticare"
    r"|non[- ](?:smok|fum|toxi)\w+|no\.? ?\d)|不仅|不但|无论|无敌|无线|无缝|无障碍|未来|不错|非常"
)
DENIAL = (
    r"\b(?:no|not|without|neither|nor|never|lacks?|lacking|non|kein\w{0,2}|ohne|nicht|weder|sans|pas"
    r"|aucune?|ni|senza|nessun[oa']?|né|niente|priv[oa]|absence|assenza)\b|n['’]t\b"
)
PROSPECT = (
    r"\b(?:potential|possibility|option|suitable|ready|prepared|room|space|scope|permission|plans?) (?:for|to|of)\b"
    r"|\b(?:could|can|may) (?:be )?(?:add|install|fit)\w*|\b(?:targeting|aiming for|applied for|seeking|awaiting)\b"
    r"|\bvorbereit\w+ für|\bmöglichkeit|\bpossibilit[éà]|\bpredispo\w+|\bpré-?équip\w+|\bin attesa"
)
CHINESE_DENIAL = (
    r"(?:没有?|沒有?|无|無|未|不|非|预留|可加?装|可安装|申报|拟)[^，。；,有配带]{0,3}$"
    r"|(?:没有|无|未\w{1,2})[\w、]{1,12}[和或及、]$"
)
# Between a denial and a term, these words begin a new statement: "no garage, with solar panels".
AFFIRMATION = r"\b(?:with|plus|mit|avec|con|and (?:a|an|new|the)|und (?:eine?|neue\w?)|et une?|e una?)\b"
DENIED_AFTER = (
    r"\w*\s*[:=?–-]\s*(?:no|none|nein|keine?|non|aucune?|nessuno)\s*(?:$|[.,;|\n)])|\s*[:：]\s*(?:无|否|没有)"
    r"|\w*[ :(-]+(?:(?:system|certification|zertifizierung|is|are|was|were|has|have|been|ist|sind|wird|noch|leider"
    r"|est|sont|è|sono) +){0,3}"
    r"(?:not (?:yet |been )*(?:install|includ|availab|present|fitted|work|certif)|(?:is|are)n['’]t|pending|planned"
    r"|ready\b(?! to| for)|targeted|removed|possible|(?:can|could) be (?:add|install|fit)"
    r"|nicht (?:vorhanden|installiert|verbaut)|gibt es (?:nicht|kein)|geplant|angestrebt|beantragt|vorbereitet|möglich"
    r"|nachrüstbar|en cours|prévue?s?\b|non (?:install|présent|present)|in corso|assent|absent)"
    r"|(?:认证)?(?:申报中|申请中|待定|未安装)"
)
# What ends with one of these, a few words back, is about an appliance: a refrigerator has an energy class too.
APPLIANCE = (
    r"(?:fridge|freezer|washer|washing|oven|dryer|appliance|boiler|kühl|spül|wasch|ofen|gerät|frigo|lave|four\b|lavat"
    r"|lavast|elettrodom|冰箱|空调)[^.,;\n]{0,25}$"
)
# A denial runs through a list that ends in "or", but a comma alone starts a new item: "no pets, solar panels".
LIST_END = r"\b(?:or|oder|noch|ou|o)\s+(?:\w+\s+)?$"
# After these verbs "with" starts nothing new: "not equipped with solar panels".
EQUIPPED = r"\s*(?:yet )?(?:come|equipped|fitted|ausgestattet|[ée]quip|dotat|mit\b)"

# A1 is the best Irish grade and the least of the Italian A's, so the language decides. Each scale has a pattern
# for the whole mention and one for its grade, and the first scale that matches either is taken.
NATIONAL_ENERGY_SCALES = (
    (ITALIAN_APE, r"energetica|^ape", r"^a4$"),
    (IRISH_BER, r"ber", r"\d$"),
)

# Tags that break a line are kept as line breaks, because they end the reach of a denial.
LINE_BREAK_TAG = r"</?(?:br|p|li|div|tr|h\d)\b[^<>]*>"
TAG = r"</?[a-z][^<>]*>"
