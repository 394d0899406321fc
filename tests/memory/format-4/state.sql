BEGIN TRANSACTION;
CREATE TABLE cited (
        session TEXT, turn INTEGER, start INTEGER, end INTEGER, PRIMARY KEY (session, turn, start, end));
CREATE TABLE cut_off (session TEXT, attempt TEXT, PRIMARY KEY (session, attempt));
CREATE TABLE extracted (session TEXT PRIMARY KEY);
CREATE TABLE "legacy_refusals" (fingerprint TEXT PRIMARY KEY);
CREATE TABLE marks (name TEXT PRIMARY KEY, value REAL NOT NULL);
INSERT INTO "marks" VALUES('highest id',2.0);
CREATE TABLE patterns (id INTEGER PRIMARY KEY, status TEXT NOT NULL, pattern TEXT NOT NULL, item TEXT NOT NULL);
CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT UNIQUE NOT NULL, item TEXT NOT NULL);
CREATE TABLE refusals (digest TEXT, kind TEXT, fact TEXT, PRIMARY KEY (digest, kind, fact)) WITHOUT ROWID;
CREATE TABLE statements (proposal INTEGER, session TEXT, turn INTEGER, PRIMARY KEY (proposal, session, turn));
CREATE TABLE "summaries" (session TEXT PRIMARY KEY, summary TEXT NOT NULL, topics TEXT NOT NULL);
CREATE TABLE usage (
        file TEXT PRIMARY KEY, uses INTEGER NOT NULL DEFAULT 0, used REAL NOT NULL DEFAULT 0,
        reinforced INTEGER NOT NULL DEFAULT 0, confirmed REAL NOT NULL DEFAULT 0,
        promoted INTEGER NOT NULL DEFAULT 0, text_seen TEXT NOT NULL DEFAULT '', stated REAL NOT NULL DEFAULT 0, approved INTEGER NOT NULL DEFAULT 0);
INSERT INTO "usage" VALUES('001-the-refund-window-is-30-days.md',0,0.0,1,1.79887274612778162957e+09,0,'883a9d0b7da618e73df7148a',1.79887274612778162957e+09,1);
INSERT INTO "usage" VALUES('002-the-refund-window-is-14-days.md',0,0.0,0,0.0,0,'0e39dfef146f00b17b39521a',1.79887274493549847607e+09,1);
DELETE FROM "sqlite_sequence";
COMMIT;
PRAGMA user_version = 4;
