"""The words by which a secret is told from prose about secrets. All are in lower case."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Names of secrets. Of a name in several words, the last telling one is listed, as `passe` for "mot de passe".

# One with a * is the end of a word, so that it also finds "Adminpasswort" and "PGPASSWORD".
PASSWORD = _set("""
*password *passwordnya *password-nya *passwd *passwort *passord *passcode *kennwort *wachtwoord *wagwoord *lösenord
*lösenordet *losenord *losenordet *passordet *adgangskode *adgangskoden *kodeord *kodeordet *salasana *salasanani
*salasanasi *jelszó *jelszava *jelszavam *requirepass *masterauth *storepass *storepw *keypass *keypw *rootpass
*rootpw *dbpass *dbpw *sshpass *sshpw *adminpass *adminpw *userpass *userpw pw pwd pswd psw p/w psk mdp passe
contraseña contrasena contrasenya senha parola parolă parole parool hasło hasła haslo hasla heslo hesla geslo
lozinka şifre şifresi şifrem şifremiz şifreniz sifre sifresi sifrem sifremiz sifreniz parolası parolam sandi
sandinya laluan khẩu nenosiri slaptažodis codeword пароль пароля паролям парола пароле паролем паролі паролю лозинка
κωδικό κωδικός κωδικο κωδικος συνθηματικό סיסמה סיסמא סיסמת הסיסמה הסיסמא הסיסמת וסיסמה וסיסמא וסיסמת المرور السر
مرور رمز گذرواژه پسورد पासवर्ड পাসওয়ার্ড கடவுச்சொல்
""")
PASSPHRASE = _set("*passphrase *pass-phrase *mnemonic *passsatz *wachtzin")
PIN = _set("""
pin pincode nip otp totp puk cvv cvc digicode geheimzahl пин пинкод пин-код пін пінкод пін-код पिन *türcode
*zugangscode *zugangskode *alarmcode *alarmkod *alarmkode *pincode *pinkod *pinkode *deurcode *portcode *portkod
*portkode
""")
KEY = _set("""
key pass auth authorization bearer appid jwt clé cle clef clave jeton chave llave chiave secreto segredo klucz
anahtar anahtarı anahtari kunci ключ токен секрет مفتاح מפתח टोकन कुंजी *token *secret *apikey *schlüssel *sleutel
*nyckel *nyckeln
""")
# Words that a secret is likely to be near, though they do not name it.
LOGIN = _set("""
login logins logon logons log-in log-ins log-on log-ons log logs logged logging sign signs signed signin sign-in
creds credential credentials passwords authenticate authenticates unlock unlocks unlocked unseal unseals decrypt
decrypts protected encrypted locked alarm disarm disarms keypad padlock connecter connexion entra accedi logga
zaloguj giriş войти username wifi wi-fi wlan sudo ssh rdp ftp sftp zugang zugangsdaten anmelden anmeldung einloggen
benutzer benutzername identifiant identifiants utilisateur usuario usuário utente credenciales credenciais
credenziali acceso acesso inloggen логин логін
""")
# In scripts where a word has no space after it.
UNSPACED_PASSWORD = _set("密码 密碼 口令 パスワード パスフレーズ 合言葉 비밀번호 비번 암호 패스워드 รหัสผ่าน")
UNSPACED_PIN = _set("暗証番号 验证码 驗證碼 인증번호 핀번호")
UNSPACED_KEY = _set("密钥 密鑰 秘钥 金鑰 令牌 トークン キー シークレット 토큰 키 โทเค็น")
UNSPACED_LOGIN = _set("账号 帳號 账户 登录 登入 ログイン 로그인 계정")
UNSPACED_LINKS = _set("是 为 為 改成 设成 は が 는 은 คือ")

# These make a secret of a key or a token, of a code, and of a phrase.
OF_KEYS = _set("""
access activation admin api app auth bearer bot client deploy encryption hmac jwt licence license master network
personal pre-shared preshared private product recovery refresh secret session shared signing totp unseal webhook wi-fi
wifi wlan wpa wpa2 radius vpn community
""")
CODES = _set("code codes combination combo código codigo codice kod kode код")
OF_CODES = _set("""
2fa access activation alarm authenticator backup building door entry garage gate keypad lock lockbox locker mfa
one-time padlock pin barrier cabinet cupboard elevator lift office room shed storeroom warehouse bike gym recovery
safe secret security sms unlock verification voicemail accès d'accès porte acceso acesso puerta porta cofre coffre
caja cassaforte tresor alarma alarme allarme двери домофона доступа сейфа
""")
PHRASES = _set("phrase words word seed answer string frase фраза")
OF_PHRASES = _set("pass recovery seed wallet secret security magic community snmp secreta secrète кодовая секретная")

# What stands between a name and its value.
LINKS = _set("""
: = => := -> → — – - | is was are were be been remains stays becomes became stayed reads 's it's that's its ist lautet
war heißt est c'est sera es era será é è zijn är er jest je este adalah ialah là είναι это це هي هو است היא הוא
""")
# After one of these, "to" is a link too.
SETTING = _set("""
set sets reset resets change changed changes changing update updated rotated rotate switched defaults make
made geändert gesetzt cambié cambiado cambia changé mudei alterei
""")
AS = _set("as als como comme")
TO = _set("to as")
FOREIGN_TO = _set("auf zu en a para")
# These may stand between a link and the value.
FILLERS = _set("""
übrigens eigentlich aktuell weiterhin noch immer toujours encore actuellement todavía siendo ainda ancora adesso nog
steeds indeed definitely really exactly also already both either
now still just currently simply literally actually always again probably temporarily apparently it a: jetzt nun
maintenant désormais ahora agora ora nu теперь
""")
ARTICLES = _set("""
the my our your his her their das der die mein unser dein le la mon notre el mi nuestra o minha il mia het mijn
""")
# Before a name, these show that the sentence is about something else, or about any password.
NOT_SUBJECT = _set("of with for about without than a an any each every no if when whether ein eine un une una uma")
_ENGLISH_GRAMMAR = _set("""
above across after against all almost along already also although among and another anyone anything anywhere appears
around as at back became because been before behind being below best better between beyond both btw but by can can't
cannot could did do does doesn't don't down during either else enough even ever everyone everything everywhere far few
from fyi gets got had happens has have he here how however i i'll i'm i've in inside instead into isn't it just kept
least less like many may me might mine more most much must neither never nobody none nor not nothing now off often ok
okay on once only onto or other ours out outside over per please quite rather really same seems she should since so
some somebody someone something sometimes somewhere soon stayed such thanks that them then there these they this those
though through till to today tomorrow tonight too twice under unless until up upon us used using usually very via way
we we'll we're well what what's whatever where which while who why will within won't would yes yesterday yet you
you'll yours
""")
FOREIGN_GRAMMAR = _set("""
aber am auch auf aus bei bitte dem den des doch einem einer für fürs im immer kein mit nach nicht nie noch nur oder
schon sehr und vom von wird zu zum zur à au aux avec ce chez d' dans de déjà du en et jamais les mais ne ou par pas
plus pour sans sur toujours très trop al con del demasiado las lo los muy nunca para pero por que se siempre sin solo
y ya ao com da das dos e em muito na não sempre um che dei della dello di il mai molto nel nella non troppo een maar
niet nog op te van voor att av för inte och på ikke og til dla w z pro k ke için bir çok ve untuk tidak dan yang của
cho от для к на в не и у до від של ل wurde jako als como comme cada chaque
""")
GRAMMAR = ARTICLES | NOT_SUBJECT | _ENGLISH_GRAMMAR | FOREIGN_GRAMMAR
ACCOUNTS = _set("""
admin administrator root user username guest ubuntu pi postgres sa deploy operator superuser demo test login account
benutzer utilisateur usuario usuário utente gebruiker логин
""")
# What these name is no secret, however it looks.
IDENTIFIERS = _set("""
arn build cache called checksum commit correlation digest etag fingerprint foreign format guid hash hashes id
ids idempotency identifier integrity kid label lookup md5 name named nonce object partition pattern placeholder prefix
primary public publishable regex release request revision salt serial sha sha-1 sha-256 sha1 sha256 sharding slug sort
ssh-ed25519 ssh-rsa tag thumbprint ticket trace translation ulid uuid version hash-wert empreinte huella хеш
""")
# Nor is what comes straight after these.
PLACES = _set("""
a an by instance node pod container device laptop machine model network error since sprint the via account as at
branch bucket cluster column database file for from host in issue iso like module of on order package port rfc server
ssid table user username
""")
# Standards and products, which may carry a number.
STANDARDS = _set("""
aes amd argon arm auth base bcrypt bip blake chacha cp crc curve cve cwe ec ecdsa ed es fido fips gpt h hmac hs html
http iec ieee int ipv iso k keepass latin log md nist nistp oauth p pbkdf pci pkcs poly pop ps py python rc rfc rs rsa
s scram scrypt secp sha sha3 soc sp ssl tls totp uint utf uuid uuidv v win wpa x xchacha
""")
# Words of prose about secrets and software. Others are known by their endings.
ORDINARY = (
    STANDARDS
    | IDENTIFIERS
    | PLACES
    | ACCOUNTS
    | OF_KEYS
    | OF_CODES
    | _set("""
1password a11y absent absolute abstract accept accurate active add address adequate adjust again age algorithm alive
alone alphanumeric ambiguous android answer apart appear apple application appropriate arbitrary area argument array
ascii aside ask asymmetric async attempt attribute audit author authy automatic available avoid await aware aws azure
bad bare base base64url basic bearer begin big binary bit bitwarden blank body bold bool boolean bound box break brief
bring brittle broad broken browser bug built bundle busy button bypass byte call careful case caught central certain
change chapter char character cheap check choice choose chosen chrome ci class clean clear cleartext cli click close
cloud code cold column combine come command common company complete complex compulsory concise confidential config
confirm confusing consistent console const constant contain content control convenient cookie copy correct costly
count cover create credential critical crucial crypto curl current custom customer dashlane data date day db dead
decent deep def default delete deny depend describe deterministic dev dialog different difficult digit direct display
distinct doc docker document documentation done double draft drawn driven drop due dummy dynamic early east easy edit
editor eleven else email empty end endpoint enforce engine enter entire entropy env environment ephemeral equal error
essential even event exact excellent exempt exist expect expire expiry explain explicit export expose external extra
facebook fail failure fair fake false familiar fast feature field fifteen final find fine firefox first fit fix fixed
flag flat flow folder follow forgot forgotten form found fragile free frequent fresh frozen full function fundamental
future general generic get github gitlab give given global go gone good google grant great group guess guessable
guidance guide half handler happen hard hardware harmless hash hasher header heavy held help helper hex hexadecimal
hidden hide high hint history hold hostname hot hour http httponly https huge human hygiene i18n ideal idempotent
identical immune implicit import important include incorrect indeed independent individual inert inherit inline input
insecure instant insufficient intact integer internal invalid ios irrelevant issue item java js json just jwt k8s keep
key keyboard keychain keycloak keyring keystore known kubernetes kwargs l10n lambda large last lastpass late later
ldap leak leave left legacy legal length less let letter level lifetime light likely limit line link linux list live
load local lock lockout log logic login logout long look lookup loose lost loud low lower lowercase machine macos made
main major make manager mandatory manual mask master match matter max maximum mean meant medium member memory mention
menu mere message meter method microsoft middleware min minimum minor minute mirror miss mixed mode modern month move
multi mysql n/a narrow native near necessary need neutral new next nginx nice nil node non nordpass normal north note
npm null number numeric obscure obsolete obvious odd official often oidc okta old one-way online opaque open option
optional ordinary output overkill own owner page pair panel paragraph param parameter paramount part partial pass
passkey passphrase password past paste path payload peer pending pepper perfect permanent persistent phone phrase
physical pip plain plaintext plenty plugin point policy poor popular popup portal postgres postgresql precise prefer
present print prior problem process prod production profile project prompt prone proper property protocol provider
proxy put query question queue quick quiet random rare rate raw read reader ready real reason recent record redis
redundant regular relevant remain remote remove rename replace repo report require reset response rest retry return
reuse review revoke rewrite rich right risk robust role root rotate rough round route row rule run safe salt same saml
sample sane save say scarce scarcely schema scheme scope screen script second section secure securestring see seen
select self semi send sent separate service set setup seven share sharp shell short shorten show shown shut side sign
silent similar simple single site sixteen size slow small sms smtp sole solid sound source south space spare special
specific spent split sql sqlite ssh sso stable stage stale standard start state static stay stdin step sticky stolen
stop storage store str straightforward strange strength strict string strong stuck style subject subtle sudo
sufficient super support sure swap switch symbol symmetric sync system tab take taken tbd team tell temp temporary ten
tenant term terminal text thin thing third thirty thrown tied tight time timeout tiny todo token tool top topic total
tough transient transparent tricky trivial true try tty twelve twenty twofold type typical ugly ui unclear undefined
unicode unique universal unknown unrelated unsafe unset update upper uppercase upstream urgent url usage use useful
usual vague valid value var variable vault verify versus view viewer virtual visible vital void volatile vpn want warm
waste weak web webauthn week west whole wide widget window windows word work worker workflow worse worth worthless
write written wrong x86 yaml year yubikey zero
example guaranteed
frei abgelaufen erforderlich falsch geheim korrekt kurz lang leer mindestens neu optional pflicht schwach sicher stark
unsicher court expiré facultatif faible faux fort incorrect invalide obligatoire requis sûr trop vide corta débil
fuerte incorrecta larga obligatoria opcional secreta segura vacía curta forte fraca incorreta obrigatória debole
obbligatoria errata sicura fout kort onjuist verlopen verplicht fel för krävs wajib salah gerekli zorunlu yanlış
wymagane nieprawidłowe обязателен обязательно неверный необязательно
""")
)
ORDINARY_ENDING = (
    r"(?:(?<!e)ed|(?<!l)ing|(?<![fl])(?<!on)ly|ally|[ai]ble|[st]ive|ous|less|ful|[ts]ions?|ments?|ity|ness|[ae]nce"
    r"|(?:ic|ion|son|sso|or|nt|[ct]i)al|[ai]d[ao]s?|[au]t[ao]|ée?s?|iert|erat|wan[ey]|lich|isch|ig|ung|eerd|ige?t)$|^(?:ge"
    r"|ver)\w+(?:t|en|d)$"
)
# A value that comes before its name starts a clause, or follows one of these.
TYPING = _set("try type enter punch input")
OFFERING = TYPING | _set("use paste used using nimm usa utilise")
BEFORE_VALUES = OFFERING | _set("set btw fyi ok okay and so but that think")
# These are about logging in only with "in".
VERBS_WITH_IN = _set("log logs logged logging sign signs signed")
# These may stand inside a passphrase.
JOINING = _set("and in of the y et und e")
PREPOSITIONS = _set("at by from in of on via")
# The key of one of these is a password.
NETWORKS = _set("wi-fi wifi wlan hotspot")
# These may lead up to a user and a password.
BEFORE_PAIRS = _set("with as to use using mit con")
