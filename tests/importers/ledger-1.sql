BEGIN TRANSACTION;
CREATE TABLE conversations (
    name TEXT PRIMARY KEY, source TEXT, state TEXT DEFAULT 'open', project BLOB DEFAULT x'', judged INTEGER DEFAULT 0);
INSERT INTO "conversations" VALUES('old','claude-code','open',X'',4090036724241674979);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY, conversation TEXT, key INTEGER, time REAL, kind TEXT, text TEXT, label TEXT, link INTEGER,
    UNIQUE (conversation, key));
INSERT INTO "entries" VALUES(1,'old',2642905815136562886,1772442060.0,'folder','/gone','',0);
INSERT INTO "entries" VALUES(2,'old',7105564715280209891,1772442060.0,'user','Run make','',0);
INSERT INTO "entries" VALUES(3,'old',3570265830341174306,1772442120.0,'command','make','Bash',0);
INSERT INTO "entries" VALUES(4,'old',3163592945912376192,1772442180.0,'failed','TypeError: no','',3570265830341174306);
CREATE TABLE feeds (path BLOB, conversation TEXT, PRIMARY KEY (path, conversation)) WITHOUT ROWID;
INSERT INTO "feeds" VALUES(X'2F676F6E652F6F6C642E6A736F6E6C','old');
CREATE TABLE files (
    path BLOB PRIMARY KEY, stamp TEXT, offset INTEGER, checksum INTEGER, conversation TEXT, link INTEGER);
INSERT INTO "files" VALUES(X'2F676F6E652F6F6C642E6A736F6E6C','600 1 1',880,3454268783,'old',2775431405284593893);
CREATE TABLE unrefreshed (project BLOB PRIMARY KEY);
CREATE INDEX feeds_by_conversation ON feeds (conversation);
CREATE INDEX entries_in_order ON entries (conversation);
CREATE INDEX entries_by_link ON entries (link) WHERE link > 0;
COMMIT;
PRAGMA user_version = 1;
