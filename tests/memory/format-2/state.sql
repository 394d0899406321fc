BEGIN TRANSACTION;
CREATE TABLE cited (
        session TEXT, turn INTEGER, start INTEGER, end INTEGER, PRIMARY KEY (session, turn, start, end));
CREATE TABLE digests (session TEXT PRIMARY KEY, summary TEXT NOT NULL, topics TEXT NOT NULL);
INSERT INTO "digests" VALUES('s3','Receipts print again','["receipts"]');
CREATE TABLE extracted (session TEXT PRIMARY KEY);
INSERT INTO "extracted" VALUES('s3');
CREATE TABLE marks (name TEXT PRIMARY KEY, value REAL NOT NULL);
CREATE TABLE patterns (id INTEGER PRIMARY KEY, status TEXT NOT NULL, pattern TEXT NOT NULL, item TEXT NOT NULL);
INSERT INTO "patterns" VALUES(1,'dismissed','["command", "`make lint`", [["c2", "make lint"], ["c1", "make lint"], ["c0", "make lint"]]]','');
CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint TEXT UNIQUE NOT NULL, item TEXT NOT NULL);
CREATE TABLE refused (fingerprint TEXT PRIMARY KEY);
CREATE TABLE usage (
        file TEXT PRIMARY KEY, uses INTEGER NOT NULL DEFAULT 0, used REAL NOT NULL DEFAULT 0,
        reinforced INTEGER NOT NULL DEFAULT 0, confirmed REAL NOT NULL DEFAULT 0,
        promoted INTEGER NOT NULL DEFAULT 0);
DELETE FROM "sqlite_sequence";
COMMIT;
PRAGMA user_version = 2;
