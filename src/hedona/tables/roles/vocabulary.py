"""What columns are called in English, German, French, Italian, Spanish and Chinese, without case, accents or units."""

# Whole names, with their words run together, by concept and then by sense. The rules for roles score each sense.
# A concept's likeliest sense comes first.
NAMES: dict[str, dict[str, str]] = {
    "price": {
        "sale price": (
            "saleprice salesprice soldprice sellingprice purchaseprice transactionprice closeprice closingprice "
            "pricepaid pricesold saleamount saleamt saleprc soldfor consideration kaufpreis verkaufspreis prixdevente "
            "prixvente valeurfonciere prezzodivendita prezzovendita preciodeventa precioventa 成交价 成交价格 "
            "成交总价"
        ),
        "price": (
            "price prc preis prix prezzo precio totalprice houseprice homeprice propertyprice 总价 价格 售价 房价"
        ),
        "rent": (
            "rent monthlyrent rentprice rentalprice netrent grossrent miete mietpreis mietzins kaltmiete warmmiete "
            "nettomiete bruttomiete loyer affitto canone alquiler renta 租金 月租 月租金"
        ),
        "amount": "amount value homevalue housevalue betrag montant importo importe 金额",
    },
    "id": {
        "id": "id",
        "property id": (
            "propertyid homeid houseid parcelid parcel parcelnumber parcelno pid pin apn uprn egid objektid "
            "objektnummer objektnr objectid unitid identifiant identificativo identificador 房源编号 房屋编号 房源id"
        ),
        "record id": (
            "listingid ref reference refno referenz riferimento referencia identifier "
            "uuid mls mlsnumber kennung codice codigo 编号"
        ),
        "deed id": "saleid transactionid recordid deedid",
        "serial number": "nr no nummer numero key 序号",
    },
    "date": {
        "date of sale": (
            "saledate dateofsale datesold solddate soldon sold saledt transactiondate dateoftransfer transferdate "
            "closedate closingdate deeddate contractdate verkaufsdatum kaufdatum datedevente datevente datemutation "
            "datadivendita datavendita fechadeventa fechaventa 成交日期 成交时间 交易日期 交易时间 "
            "交易年月日"
        ),
        "date": "date dt datum data fecha 日期 时间",
    },
    "year": {
        "year of sale": (
            "yearsold yrsold saleyear saleyr soldyear yearofsale transactionyear verkaufsjahr kaufjahr anneedevente "
            "anneevente annodivendita annovendita anodeventa anoventa 成交年份"
        ),
        "year": "year yr jahr annee anno ano 年份 年",
    },
    "month": {
        "month of sale": (
            "monthsold mosold salemonth salemo soldmonth monthofsale transactionmonth verkaufsmonat kaufmonat "
            "moisdevente moisvente mesedivendita mesevendita mesdeventa mesventa 成交月份"
        ),
        "month": "month mo monat mois mese mes 月份 月",
    },
    "day": {
        "day": "daysold saleday dayofsale day tag jour giorno dia 日",
    },
    "latitude": {
        "latitude": "latitude lat breitengrad geobreite latitudine latitud 纬度",
        "northing": "northing nordwert hochwert ycoord ycoordinate coordy ykoordinate",
        "y axis": "y n breite north nord",
    },
    "longitude": {
        "longitude": "longitude lon long lng langengrad laengengrad geolange longitudine longitud 经度",
        "easting": "easting ostwert rechtswert xcoord xcoordinate coordx xkoordinate",
        "x axis": "x e lange laenge east ost",
    },
    "position": {
        "position": (
            "coordinates coords latlon latlng latlong geometry geom wkt koordinaten coordonnees coordenadas 坐标"
        ),
    },
    "area": {
        "living area": (
            "livingarea livingspace living livarea grosslivingarea gla floorarea totalfloorarea floorspace floorsize "
            "livingsize finishedarea wohnflache wohnflaeche wfl surfacehabitable superficieabitabile "
            "superficiehabitable superficieutil superficieconstruida 建筑面积 房本面积 房屋面积"
        ),
        "area": "area size squarefootage flache flaeche grosse groesse surface superficie metratura tamano 面积",
        "building area": (
            "propertysize homesize housesize buildingarea builtuparea nutzflache nutzflaeche 使用面积 套内面积"
        ),
    },
    "lot": {
        "lot": (
            "lot lotarea lotsize landarea landsize plotarea plotsize grundstuck grundstucksflache grundstuecksflaeche "
            "terrain surfaceterrain surfaceduterrain terreno superficieterreno parcela 土地面积 占地面积"
        ),
    },
    "rooms": {
        "rooms": (
            "rooms numberofrooms zimmer zimmerzahl anzahlzimmer pieces nombredepieces locali vani estancias 房间数"
        ),
    },
    "bedrooms": {
        "bedrooms": (
            "bedrooms bedroom beds bdrms schlafzimmer chambres camere cameredaletto dormitorios habitaciones 卧室 "
            "卧室数"
        ),
    },
    "bathrooms": {
        "bathrooms": (
            "bathrooms bathroom baths badezimmer bader sallesdebain sallesdebains bagni banos 卫生间 卫生间数"
        ),
    },
    "storey": {
        "storey": "floor storey level floorlevel etage stock stockwerk geschoss piano planta 楼层 所在楼层",
    },
    "storeys": {
        "storeys": "floors storeys stories etagen geschosse etages piani plantas 层数 总楼层",
    },
    "built": {
        "built": (
            "yearbuilt yrbuilt built builtyear buildyear yearofconstruction constructionyear datebuilt baujahr "
            "anneedeconstruction anneeconstruction annodicostruzione annocostruzione anodeconstruccion "
            "anoconstruccion 建筑年代 建成年份 建造年份"
        ),
    },
    "type": {
        "type": "type propertytype hometype typ objektart objekttyp typedebien tipo tipologia 类型 房屋类型",
    },
    "condition": {
        "condition": "condition zustand etat stato condizione estado 状况",
    },
    "energy": {
        "energy": (
            "energyrating energyclass energylabel energieklasse energieeffizienzklasse classeenergie "
            "classeenergetique classeenergetica certificadoenergetico calificacionenergetica 能效等级"
        ),
    },
    "description": {
        "description": "description desc remarks beschreibung descriptif descrizione descripcion 描述 房源描述",
    },
    "postcode": {
        "postcode": (
            "postcode postalcode zip zipcode plz postleitzahl npa codepostal cp cap codicepostale codigopostal 邮编 "
            "邮政编码"
        ),
    },
    "altitude": {
        "altitude": "altitude altitudine altitud elevation",
    },
}

# Patterns for part of a name, whose words are separated by single spaces.
HINTS: dict[str, str] = {
    "price": r"price|preis|\bprix|prezzo|precio|\brent\b|miete|loyer|affitto|alquiler|[价價]|租金",
    "unit price": r"(?:price|preis|prix|prezzo|precio|rent|miete|loyer|[$€£]|chf|eur|usd).*"
    r"(?:/|\b(?:per|pro|par|por|al|au)\b) ?(?:m ?2|sq|qm|mq|ft|sf|square|met)|\bpp(?:sf|sm|m2|sqft)\b|\bpsf\b"
    r"|unit price|(?:quadratmeter|qm|m2) ?(?:preis|price|miete)"
    r"|^(?:price|preis|prix|prezzo|precio) (?:m ?2|sq|qm|mq)|单价|單價",
    "typical": r"\b(?:avg|average|mean|median|index|typical|moyen|medio)\b|durchschnitt|均",
    "estimate": r"\bask|\blist(?:ing|ed)? ?(?:price|prc|rent)|\boffer|\bguide|assess|apprais|estimat|valuation|\bavm\b"
    r"|(?:tax|taxable|market|land|cadastral) val|\b(?:previous|prev|prior|last|original)\b.*(?:price|sale)|angebot"
    r"|schatz|schaetz|verkehrswert|steuerwert|demande|affiche|richiest|stima|catastal|tasacion|catastral|pedido"
    r"|挂牌|评估|报价",
    "id": r"\b(?:id|uuid|guid)$|^id\b|\b(?:ref|reference)\b|(?:parcel|account|listing|case) (?:no|num|number|#)|编号",
    "property id": r"\b(?:parcel|parcelle|parcela|property|account|folio|cadastral|catastral|catastale|tax ?map) "
    r"(?:id|no|nr|num|number|#|key|code|ref|reference)$"
    r"|^(?:id|ref|referencia|numero) (?:de )?(?:parcelle|parcela|catastral)$"
    r"|^(?:bbl|parid|pin ?\d*|flurstuck|flurstueck|particella)$",
    "deed id": r"\b(?:sales?|deed|transaction|trans|transfer|record|rec|document|doc|instrument|excise|excise tax"
    r"|mutation|acte|atto|vente|venta|vendita|escritura|unique|object) ?(?:unique )?"
    r"(?:id|identifier|no|nr|nbr|num|number|#|key|ref)\b"
    r"|^(?:id|numero|no) (?:de |di )?(?:mutation|acte|atto|vente|venta|vendita|escritura|transaction)"
    r"|urkunde|vertragsn|kauffall|(?:交易|合同|成交)编号",
    "clerical": r"\b(?:book|bk|page|pg|bookpage|liber|reel|recording|disposition|batch|clerk|notary|notar"
    r"|notaire|notaio|notario|grantor|grantee|seite|pagina|repertorio|protocolo|tomo|libro)\b|\brecord status"
    r"|\b(?:numero|no) volume|\bvolume (?:no|number)|\b(?:entered|created|updated|modified) by"
    r"|\b(?:buyer|seller|owner|purchaser|vendor)s? names?\b|aktenzeichen|grundbuchblatt|页码|登记号",
    "numbering": r"\w (?:no|nr|nbr|number)$",
    "numbered district": r"^(?!.*\b(?:to|from|in|of|dist|distance)\b).*\b(?:tract|ward|block group)$",
    "any code": r"\b(?:code|id)\b",
    "area": r"\b(?:area|size|sf|sq ?ft|sq ?m|m ?2|square f[eo]{2}t(?:age)?|surface|superficie)\b"
    r"|flache|flaeche|面[积積]",
    "bare area": r"^(?:area|area (?:code|no|number|id|name)|(?:market|mls|assessment) area)$",
    "lived in": r"\b(?:liv|living|finished|heated|livable|habitable|util)\b",
    "whole building": r"\b(?:tot|total|totale|gross|building|bldg|bati|batie|built|construida|coperta|commerciale)\b"
    r"|建物",
    "part of a home": r"bsmt|porch|deck|pool|attic|\b(?:1st|2nd|first|second|room|kitchen|avg|average|mean|median)\b",
    "earlier": r"\b(?:previous|prev|prior|last|earlier|former|original|orig|origination|purchase|purchased|acquisition"
    r"|acquired|bought|precedente?|dernier|derniere|achat|acquisto|ultim[oa]|anterior|compra|adquisicion|letzter?s?"
    r"|vorherige[rs]?|fruhere[rs]?)\b|\b(?:vor|an)?kauf(?:preis|datum|jahr)|erwerb|anschaffung|上次|购入|原购|购买",
    "amount": r"\b(?:amount|amt|prc|value|consideration|betrag|montant|importo|importe)\b|金额",
    "not paid": r"\bask|\blist|offer|assess|tax|loan|balance|mortgage|\brent|updat|modif|edit|renov|remod|review|scrap"
    r"|inspect|visit|seen|built|construct|payment",
    "address": r"\baddr(?:ess)?\b|adresse|anschrift|indirizzo|direccion|domicilio|\bsitus\b|地址|門牌",
    "street": r"^(?:(?:property|prop|site|situs|address|addr|adresse|nom|nome|nombre|code|de|la) )*"
    r"(?:street|st|road|strasse|str|strassenname|rue|voie|via|strada|calle|thoroughfare)(?: name| code| id| address)?$"
    r"|^streetname$|路名|街名|道路名",
    "street part": r"\b(?:street|st) (?:type|suffix|sfx|prefix|dir|direction|(?:pre|post) ?dir\w*)$|^type de voie$"
    r"|^street designation$|^tipo (?:de )?via$",
    "house number": r"\b(?:house|street|st|building|bldg|address|addr|civic) ?(?:no|nr|nbr|num|number|#)$|^paon$"
    r"|haus ?n(?:umme)?r|^adresse numero$|^(?:no|numero|num) (?:de )?(?:voie|rue|calle|portal)$|civico|门牌"
    r"|^huisnummer$",
    "bare number": r"^(?:house|number|no|nr|num|nummer|numero|haus|portal)$",
    "house suffix": r"\b(?:house|number|adresse|address) (?:suffixe?|letter|addition)$|(?:nummer|nr|adress) ?zusatz"
    r"|^b / t / q$|^esponente$|toevoeging$|^huisletter$",
    "flat number": r"^(?:(?:property|site|address|addr) )?(?:flat|apartment|apt|unit|suite|door|wohnung|whg|appartement"
    r"|interno|puerta)(?: ?(?:no|nr|nbr|num|number|#))?$|^saon$|wohnungs ?n(?:umme)?r"
    r"|^(?:no|numero) (?:d )?appartement$|^subalterno$|室号|房号",
    "block": r"^(?:tax )?(?:block|blk|foglio|flur|manzana)(?: (?:no|nr|num|number|#|id))?$",
    "lot number": r"\blot ?\d? (?:no|nr|nbr|num|number|numero|#|id)$|^(?:no|numero) (?:de )?lot$|^\d(?:er|eme) lot$",
    "bare lot": r"^(?:tax )?(?:lot|lote|mappale|particella|flurstuck|flurstueck)$",
    "town": r"\b(?:city|town|municipality|ort|stadt|ville|commune|citta|comune|ciudad|municipio|localidad)\b"
    r"|gemeinde|城市",
    "grade": r"\b(?:grade|quality|qual|qu|qc|condition|cond|cdu|etat|stato|estado|condizion[ei]"
    r"|qualite|qualita|calidad)\b|zustand|qualitat|ausstattung|\bstate of\b|状况|品质|装修",
    "not a grade": r"\b(?:sf|sq ?ft|area|school|air|water|above|below|sale|sales)\b",
    "built": r"\b(?:year|yr) ?(?:built|blt)\b|\b(?:built|build|construction) (?:year|yr|in)\b|baujahr",
    "later works": r"\beff|renov|remod|\badd",
    "index": r"^(?:unnamed 0|index|row|rowid|row (?:id|no|number)|order|column 1|fid|#|)$",
    "date": r"\b(?:date|dt|data|fecha|time|timestamp|period|quarter|month|sold)\b|datum|日期|时间",
    "calendar date": r"dat|fecha|stamp|日期",
    "sale": r"sale|sold|transact|clos|kauf|vente|vendita|venta|成交|交易",
    "latitude": r"\blat(?:itude)?\b",
    "longitude": r"\b(?:lon|lng|longitude)\b|\b(?:geo|gps|wgs ?84) long\b",
    "floor area": r"\bliv(?:ing)?\b.*\b(?:area|space|size)|wohnfl|habitable|abitabile|\b(?:floor|internal|interior"
    r"|usable|carpet|property|home|unit|flat|apartment) (?:area|size)|建筑面积",
    "year": r"\b(?:year|yr|annee|anno|ano)\b|jahr|年代|年份|built|renov|remod",
    "postcode": r"\b(?:zip|plz|postcode|zipcode|eircode|outcode)\b|\bpost(?:al)? ?(?:code|district|sector)",
    "district": r"district|neighbou?rhood|\b(?:nbhd|city|town|township|suburb|borough|county|ward|tract|region|state"
    r"|province|municipality|locality|location|subdivision|community|ort|stadt|kreis|kanton|canton|lage|ville|commune"
    r"|quartier|arrondissement|departement|citta|comune|quartiere|zona|provincia|ciudad|barrio|distrito|municipio)\b"
    r"|stadtteil|ortsteil|gemeinde|bezirk|区域|市區|商圈|城市|城区|区县|行政区|板块|街道|^小区(?:名称?)?$",
    "code": r"\b(?:code|type|sub ?class|zoning|zone|category|typ|tipo|id)$|类型|代码",
    "text": r"descri|remark|comment|\b(?:title|headline|summary|notes?|amenities|features|text|titel|titre|titolo"
    r"|titulo)\b|beschreib|bemerk|ausstattung|描述|标题|简介|备注",
    "deal": r"\b(?:sale|sales|deed|transaction|transfer|financing|buyer|seller) (?:type|condition|cond|kind|code|terms"
    r"|method|validity|reason)\b|\b(?:type|kind|conditions?|terms|method) of (?:sale|deed)"
    r"|^(?:deed|financing|instrument)$"
    r"|arms? ?length|arm s length|foreclos|days on market|^dom$|verkaufsart|vertragsart|handanderung|nature mutation"
    r"|type de vente|tipo (?:di |de )?(?:vendita|venta)|交易类型|交易方式|成交周期",
    "green": r"\bgreen(?:ery|ing|ness|space)?\b|\b(?:ndvi|gvi|canopy|vegetation|solar|trees?)\b|photovolta|\bgrun(?!d)"
    r"|\bverts?\b|\bverdes?\b|绿化|绿地|绿视",
    "storey": r"floor|level|storey|etage|stock|geschoss|piano|planta|层",
    "annex": r"lot|land|plot|garden|yard|terra|balcon|balkon|garage|basement|cellar|garten|keller|grund|jardin"
    r"|giardino|花园|阳台|土地",
    "contact": r"phone|\b(?:tel|fax|mobile)$|telefon|电话",
    "never zero": r"\b(?:rate|ratio|score|rating|index|epi|kwh)\b|率",
}
