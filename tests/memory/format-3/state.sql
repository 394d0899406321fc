BEGIN TRANSACTION;
CREATE TABLE cited (
        session TEXT, turn INTEGER, start INTEGER, end INTEGER, PRIMARY KEY (session, turn, start, end));
INSERT INTO "cited" VALUES('edit-20261226-090654947042-1',0,0,4);
CREATE TABLE cut_off (session TEXT, attempt TEXT, PRIMARY KEY (session, attempt));
CREATE TABLE extracted (session TEXT PRIMARY KEY);
CREATE TABLE "legacy_refusals" (fingerprint TEXT PRIMARY KEY);
CREATE TABLE marks (name TEXT PRIMARY KEY, value REAL NOT NULL);
INSERT INTO "marks" VALUES('highest id',1.0);
CREATE TABLE patterns (id INTEGER PRIMARY KEY, status TEXT NOT NULL, pattern TEXT NOT NULL, item TEXT NOT NULL);
CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT UNIQUE NOT NULL, item TEXT NOT NULL);
INSERT INTO "proposals" VALUES(1,'bce1568defef500e3123abf8','{"text": "Give times in UTC", "signal": "preference", "tags": ["preference"], "source": "detected", "confidence": 0.9, "session": "edit-20261226-090654947042-1", "quote": "Give times in UTC"}');
CREATE TABLE refusals (digest TEXT, kind TEXT, fact TEXT, PRIMARY KEY (digest, kind, fact)) WITHOUT ROWID;
INSERT INTO "refusals" VALUES('c287b94b9ba6b0f114ec098f','forgotten','c9a246551ae0e08faf301682');
CREATE TABLE statements (proposal INTEGER, session TEXT, turn INTEGER, PRIMARY KEY (proposal, session, turn));
INSERT INTO "statements" VALUES(1,'edit-20261226-090654947042-1',0);
CREATE TABLE "summaries" (session TEXT PRIMARY KEY, summary TEXT NOT NULL, topics TEXT NOT NULL);
CREATE TABLE usage (
        file TEXT PRIMARY KEY, uses INTEGER NOT NULL DEFAULT 0, used REAL NOT NULL DEFAULT 0,
        reinforced INTEGER NOT NULL DEFAULT 0, confirmed REAL NOT NULL DEFAULT 0,
        promoted INTEGER NOT NULL DEFAULT 0);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('proposals',1);
COMMIT;
PRAGMA user_version = 3;
