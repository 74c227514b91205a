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
            "listingid saleid transactionid recordid ref reference refno referenz riferimento referencia identifier "
            "uuid mls mlsnumber kennung codice codigo 编号"
        ),
        "serial number": "nr no nummer numero key 序号",
    },
    "date": {
        "date of sale": (
            "saledate dateofsale datesold solddate soldon sold saledt transactiondate dateoftransfer transferdate "
            "closedate closingdate deeddate contractdate verkaufsdatum kaufdatum datedevente datevente datemutation "
            "datadivendita datavendita fechadeventa fechaventa 成交日期 成交时间 交易日期 交易时间"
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
    "price": r"price|preis|\bprix|prezzo|precio|\brent\b|miete|loyer|affitto|alquiler|价|租金",
    "unit price": r"(?:price|preis|prix|prezzo|precio|rent|miete|loyer|[$€£]|chf|eur|usd).*"
    r"(?:/|\b(?:per|pro|par|por|al|au)\b) ?(?:m ?2|sq|qm|mq|ft|sf|square|met)|\bpp(?:sf|sm|m2|sqft)\b|\bpsf\b"
    r"|unit price|(?:quadratmeter|qm|m2) ?(?:preis|price|miete)"
    r"|^(?:price|preis|prix|prezzo|precio) (?:m ?2|sq|qm|mq)|单价",
    "typical": r"\b(?:avg|average|mean|median|index|typical|moyen|medio)\b|durchschnitt|均",
    "estimate": r"\bask|\blist(?:ing|ed)? ?(?:price|prc|rent)|\boffer|\bguide|assess|apprais|estimat|valuation|\bavm\b"
    r"|(?:tax|taxable|market|land|cadastral) val|\b(?:previous|prev|prior|last|original)\b.*(?:price|sale)|angebot"
    r"|schatz|schaetz|verkehrswert|steuerwert|demande|affiche|richiest|stima|catastal|tasacion|catastral|pedido"
    r"|挂牌|评估|报价",
    "id": r"\b(?:id|uuid|guid)$|^id\b|\b(?:ref|reference)\b|(?:parcel|account|listing|case) (?:no|num|number|#)|编号",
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
    r"|stadtteil|ortsteil|gemeinde|bezirk|区域|商圈|城市|城区|区县|行政区|板块|街道|^小区(?:名称?)?$",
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
