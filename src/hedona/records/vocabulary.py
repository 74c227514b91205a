"""What registries call deeds, kinds of property and sales that are not at the market price.

The patterns are for lower-case words without accents, separated by single spaces. They cover English, German, French,
Italian, Spanish and Chinese, and the commonest terms of Dutch, Portuguese and the Nordic languages.
"""

import re

from hedona.tables.parsing.units import words_of

_DEED = (
    r"(?:deed|sales?|transaction|trans|transfer|conveyance|document|doc|instrument|recording|reception|excise(?: tax)?"
    r"|dealing|mutation|acte|vente|urkunden?|(?:kauf)?vertrags?|kauffall|transaktions?|atto|rogito|repertorio|nota"
    r"|compravendita|transazione|escritura|protocolo|transaccion|venta|transacao|akte|transactie|handels?|salgs?"
    r"|dokument|skode|kop)"
)
_NUMBER = r"(?:id|no|nr|num|nbr|number|nummer|numero|n|key|ref|reference|identifier|identifiant|identificativo|#)"
_OF = r"(?: (?:of|de|di|del|della|da|la|d|l))*"
_SALE = (
    r"(?:sales?|deed|transaction|trans|transfer|conveyance|instrument|document|doc|price paid|ppd|mutation|acte|vente"
    r"|verkaufs?|kauf|vertrags?|erwerbs?|transaktions?|handanderungs?|atto|vendita|compravendita|transazione|venta"
    r"|escritura|transmision|operacion|transaccion|venda|transacao|akte|transactie|verkoop|handels?|salgs?"
    r"|overdragelses?|omsetnings?|fanges?)"
)
_KIND = (
    r"(?:type|typ|kind|category|class|code|nature|condition|cond|terms|method|reason|instrument|warning|art|tipo"
    r"|tipologia|natura|naturaleza|natureza|categorie|categoria|kategorie|soort|made|mate)"
)

HEADERS = {
    "deed id": rf"^(?:(?:unique )?{_DEED}(?: unique)? ?{_NUMBER}|{_NUMBER}{_OF} ?{_DEED}"
    r"|(?:deed )?(?:book|liber|volume|vol) ?(?:and |/ )?(?:page|folio)|legal reference|crfn)$"
    r"|(?:交易|合同|契约|成交)(?:编号|号)",
    "book": r"^(?:(?:deed|sale|or) ?)?(?:book|liber|volume|vol|libro|tomo|band|livro)(?: (?:no|num|number))?$",
    "page": r"^(?:(?:deed|sale|or) ?)?(?:page|folio|pagina|seite|blatt|folha)(?: (?:no|num|number))?$",
    # Yes means that the sale is not a market sale.
    "invalid": r"^(?:(?:is|sv|sale|flag) )*(?:outlier|invalid|excluded?|disqualified|unqualified|distressed|foreclosure"
    r"|foreclosed|reo|non ?market|non ?usable|(?:non|not) ?arms? ?(?:s )?length|related part(?:y|ies)|ausreisser"
    r"|ungultig|ungeeignet|aberrante?|atypique|anomal[oa]|atipic[oa])(?: (?:sale|flag|indicator|ind|yn))*$"
    r"|^(?:is )?(?:multi(?:ple)? ?(?:sale|parcels?|property)|portfolio|bulk)(?: (?:sale|flag|indicator|ind|yn))*$"
    r"|not full market|ungewohnliche|是否异常|异常交易",
    # No means that the sale is not a market sale.
    "valid": r"^(?:(?:is|sale|flag|vente|vendita|venta|venda) )*(?:valid[aeo]?|validity|qualified|qualification|qual"
    r"|usable|market sale|open market|arms? ?(?:s )?length|gultig|geeignet|marktublich|geldig|fritt salg|fri handel)"
    r"(?: (?:sale|transaction|flag|indicator|ind|yn|code|cd))+$"
    r"|^(?:(?:is|sale|flag|vente|vendita|venta|venda) )*(?:valid[aeo]?|validity|qualified|qualification|usable"
    r"|market sale|open market|arms? ?(?:s )?length|gultig|geeignet|marktublich|geldig|fritt salg|fri handel)$"
    r"|是否有效|有效交易",
    # Any entry means so.
    "why invalid": r"^(?:(?:sale|sv) )?(?:non ?use|nu|exclusion|exclude|disqualification|outlier|reject|rejection)"
    r" (?:code|reason) ?\d?$|ausschlussgrund|motif d exclusion|motivo (?:di esclusione|de exclusion)",
    "count of parcels": r"^(?:(?:num|number|no|n|count)(?: of)? (?:parcels|pins|properties)(?: (?:in )?(?:sale|deed))?"
    r"|parcel count)$",
    "kind of deed": rf"^(?:{_SALE} ?{_KIND}(?: (?:type|code|desc|description))?|{_KIND}{_OF} ?{_SALE}"
    r"|deed|instrument)$|(?:交易|成交|转移|登记)(?:类型|方式|性质)",
    "kind of property": r"type\b|\b(?:typ|kind|use|usage|class|category|nature|tipo|tipologia|categoria|uso"
    r"|destinazione|soort)\b|(?:objekt|gebaude|nutzungs|immobilien|grundstucks)(?:art|typ)|nutzung|^art$|类型|用途",
    # Kinds of something else than the property.
    "kind of part": r"garage|parking|roof|heat|basement|wall|foundation|street|road|view|room|seller|buyer|owner",
    "parcel": r"\b(?:parcel|parcelle|parcela|particella|pin|apn|flurstuck|perceel|matrikel|plan|section)\b|地号",
    "unit": r"^(?:unit|apt|apartment|flat|saon|door|subalterno|sub|interno|puerta|wohnung|einheit)"
    r"(?: ?(?:no|nr|num|number|nummer|id))?$|\blot ?\d? (?:numero|no|number)$|^(?:1er|\d ?eme) lot$|房号",
    "property id": r"^(?:property|account|acct|roll|folio|parid|pin|bbl|objekt|immobile|finca)"
    r"(?: ?(?:id|no|nr|num|number|ref|key|code))?$|referencia catastral",
    "postcode": r"^(?:pcd|pcds|pcd ?[278]|postnr|postnummer|cep|zcta ?5?)$",
    "whole address": r"^(?:(?:full|property|site|situs|street) )?(?:address|adresse|anschrift|indirizzo|direccion|adres"
    r"|endereco|morada|adress)$|地址",
    "address": r"^(?:paon|block|lot|major|minor|borough|section|number|no|nr|numero|civico|via|rue|calle|rua|road)$"
    r"|addres|adres|street|strasse|\bvoie\b|straat|\b(?:house|building) (?:no|nr|num|number)|ha?us ?(?:nr|nummer)"
    r"|huisnummer|indirizzo|direccion|endereco|地址|门牌",
    "date of issue": r"lodg|inspect|issue|certif|\b(?:epc|dpe|ape|ber|label|rating)\b|valid from|effective|ausstell"
    r"|etablissement|emission|rilascio|registr|opname|签发",
    "year of roll": r"^(?:(?:tax|roll|assessment|fiscal) )?(?:year|yr)$|steuerjahr",
    "other date": r"built|construc|baujahr|renov|expir|until|valid to|\bfin\b|ablauf|scadenza|caduc|\b(?:last|prior)\b",
    "land area": r"\b(?:lot|land|plot|terrain|terreno|parcela|suelo)\b.*\b(?:area|size|sf|sqft|m2)\b"
    r"|\b(?:surface|superficie|area)\b.*\b(?:terrain|terreno|parcela|suelo)\b|grundstucks?(?:flache|grosse)"
    r"|perceel ?oppervlak|tomtareal|grundareal|土地面积|占地面积",
}

CELLS = {
    "bare land": r"\b(?:vacant|unimproved|unbebaut\w*|a batir|non bati|edificabile|bouwgrond)\b|空地"
    r"|\b(?:residential|building|house) (?:lot|land|plot|site)\b",
    "together with": r"\b(?:with|w|and|incl|avec|et|mit|und|con|e|y|com|met|med|no|without|sans|ohne|senza|sin)\b"
    r"|带|含",
    "dwelling": r"\b(?:house|home|dwelling|residence|residential|flat|apartment|condo|condominium|town ?house|bungalow"
    r"|detached|terraced|duplex|(?:single|one|two|1|2) family|sfr|villa|maison|appartement|logement|appartamento"
    r"|abitazione|abitazioni|residenziale|casa|piso|vivienda|chalet|apartamento|residencial|moradia|lejlighed"
    r"|leilighet|lagenhet)\b|(?<!park)(?<!lager)(?<!geschafts)haus\b|wohnung|woning|bolig|hus\b|住宅|公寓|别墅",
    "outbuilding": r"\b(?:outbuilding|garage|parking|carport|shed|storage|cellar|dependance|cave|cellier|annexe|keller"
    r"|tiefgarage|nebengebaude|box|cantina|posto auto|autorimessa|pertinenza|soffitta|garaje|aparcamiento|trastero"
    r"|anejo|garagem|arrecadacao|berging|parkeerplaats|garasje)\b|stellplatz|车位|车库|储藏",
    "land": r"\b(?:land|lot|plot|terrain|grundstuck|bauland|acker|garten|terreno|solar|suelo|parcela|grond|tomt"
    r"|grund)\b|土地",
    "premises": r"\b(?:commercial|industrial|office|retail|shop|warehouse|industriel|commerce|bureau|buro|laden|negozio"
    r"|ufficio|commerciale|capannone|comercial|oficina|nave|loja|kantoor|winkel|erhverv)\b|gewerbe|商铺|商业|办公|厂房",
    # An auction is not here: in some countries it is the usual way to sell. A court's auction is.
    "not market": r"\b(?:quit ?claim|gift|foreclosure|foreclosed|sheriff\w*|tax (?:deed|sale)|in lieu|short sale"
    r"|bank owned|reo|repossess\w*|forced|distress\w*|bankruptcy|inherit\w*|divorce|exchange|partial interest"
    r"|(?:non|not)(?: an| at)? ?arms? ?(?:s )?length|(?:non|not) ?market|related (?:part|individ)\w*|relatives"
    r"|(?:intra|inter) ?family|family (?:sale|transfer)|nominal|invalid|unqualified|disqualified"
    r"|not (?:valid|qualified)"
    r"|correct(?:ion|ive)|eminent domain|compulsory|adjudication|echange|expropriation|donation|succession|licitation"
    r"|viager|schenkung|tausch|erbschaft|enteignung|donazione|permuta|successione|giudiziaria|esproprio|nuda proprieta"
    r"|donacion|herencia|subasta|expropiacion|dacion|doacao|heranca|arrematacao|schenking|executie\w*|ruil|gave|gava"
    r"|arv|familie(?:handel|overdragelse|salg))\b|zwangs|verwandt|tvangs|赠与|继承|法拍|司法拍卖|亲属|亲友",
    # Under a header that asks why the sale is not valid.
    "no reason": r"^(?:0+|none|valid|ok|keine?r?|aucun|nessuno|ninguno)$",
    # Under a header that asks whether the sale is valid.
    "not valid": r"^(?:u|i|nq|nee|nej|nei|nao)$",
}


def header_says(header: str, topic: str) -> bool:
    """Whether a header matches one of `HEADERS`."""
    return re.search(HEADERS[topic], words_of(header)) is not None


def cell_says(text: str, topic: str) -> bool:
    """Whether a cell matches one of `CELLS`."""
    return re.search(CELLS[topic], words_of(text)) is not None
