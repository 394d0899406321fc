BEGIN TRANSACTION;
CREATE TABLE cited (
        session TEXT, turn INTEGER, start INTEGER, end INTEGER, PRIMARY KEY (session, turn, start, end));
INSERT INTO "cited" VALUES('edit-20261225-130850192915-1',0,0,3);
INSERT INTO "cited" VALUES('edit-20261225-130850192915-1',0,3,5);
CREATE TABLE extracted (session TEXT PRIMARY KEY);
CREATE TABLE marks (name TEXT PRIMARY KEY, value REAL NOT NULL);
INSERT INTO "marks" VALUES('highest id',1.0);
CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint TEXT UNIQUE NOT NULL, item TEXT NOT NULL);
INSERT INTO "proposals" VALUES(1,'44b7909354cda2d32004401c480e3cf8','{"text": "Ana owns billing", "category": "general", "signal": "preference", "tags": ["preference"], "source": "detected", "confidence": 0.9, "valid_from": "", "valid_until": "", "session": "edit-20261225-130850192915-1", "quote": "Ana owns billing", "conflicts_with": []}');
CREATE TABLE refused (fingerprint TEXT PRIMARY KEY);
INSERT INTO "refused" VALUES('197dd8fcc27f5cc179ce7c762bd4fc4b');
CREATE TABLE usage (
        file TEXT PRIMARY KEY, uses INTEGER NOT NULL DEFAULT 0, used REAL NOT NULL DEFAULT 0,
        reinforced INTEGER NOT NULL DEFAULT 0, confirmed REAL NOT NULL DEFAULT 0,
        promoted INTEGER NOT NULL DEFAULT 0);
INSERT INTO "usage" VALUES('001-use-british-spelling.md',1,1.79820413019291090966e+09,0,0.0,0);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('proposals',2);
COMMIT;
PRAGMA user_version = 1;
