import { contentTests } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { importTest } from "../import.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";

contentTests("pi");
sharingTests("pi");
sessionTests("pi");
brokenHomeTest("pi");
importTest("pi", ["native/pi/models.json"]);
